#include <stdlib.h>

#include "base/memory.h"
#include "files/load/sender.h"
#include "producer/request_words.h"
#include "terminal/command.h"
#include "terminal/stream.h"

#define MAX_SHOWN_FAULTS 20

enum {
    FLAG_MAP,
    FLAG_SET,
    FLAG_IGNORE_OTHERS,
    FLAG_DATA,
    FLAG_SUM,
    FLAG_SKIP_BAD,
    FLAG_DRY_RUN,
    FLAG_RUN,
    FLAG_ENCODING,
    FLAG_TIMEOUT,
};

typedef struct {
    const char *name; /* Of the file, in messages. */
    Buffer text;
    RowRules rules;
    bool skips_bad;
    CheckedFile checked;
    RetryingClient client;
    Outcomes outcomes;
    Arena arena;
} Load;

static bool read_columns(Load *load, const Invocation *invocation, Problem *problem)
{
    ColumnRules *columns = &load->rules.columns;
    EACH (const char, flag, invocation->repeated_flags[FLAG_MAP])
        if (!columns_add_rename(columns, &load->arena, flag, problem))
            return false;
    EACH (const char, flag, invocation->repeated_flags[FLAG_SET])
        if (!columns_add_template(columns, &load->arena, flag, problem))
            return false;
    columns->ignores_others = invocation->flags[FLAG_IGNORE_OTHERS];
    if (columns->ignores_others && !columns->renames.count && !columns->templates.count)
        return problem_set(problem, "--ignore-others needs --map or --set, or no column is left");
    return !columns->ignores_others || !invocation->flags[FLAG_DATA] ||
           problem_set(problem, "--ignore-others drops the columns that --data would keep");
}

static bool read_rules(Load *load, const Invocation *invocation, Problem *problem)
{
    RowRules *rules = &load->rules;
    rules->keeps_data = invocation->flags[FLAG_DATA];
    rules->adds_up_counts = invocation->flags[FLAG_SUM];
    load->skips_bad = invocation->flags[FLAG_SKIP_BAD];
    return read_columns(load, invocation, problem) &&
           words_read(&rules->shared, &load->arena, invocation->operands + 1, problem) &&
           (!members_find(rules->shared, "id") ||
            problem_set(problem, "the rows cannot share an id; to name this run, use --run"));
}

static void report_fault(void *context, const char *fault)
{
    const Load *load = context;
    if (load->skips_bad || load->checked.bad_count <= MAX_SHOWN_FAULTS)
        command_fail("%s: %s", load->name, fault);
}

static bool check_bad_rows(const Load *load, Problem *problem)
{
    const CheckedFile *checked = &load->checked;
    size_t count = checked->bad_count;
    bool can_skip = checked->good_count && !checked->is_broken;
    if (load->skips_bad && checked->is_broken)
        return problem_set(problem, "the rest cannot be read, so --skip-bad is no help");
    if (count && !(load->skips_bad && can_skip))
        return problem_set(problem, "%zu bad row%s%s", count, count == 1 ? "" : "s",
                           can_skip ? ", which --skip-bad would leave out" : "");
    return checked->good_count || problem_set(problem, "there are no rows in it");
}

static bool check_file(Load *load, const Invocation *invocation, Problem *problem)
{
    const char *const *flags = invocation->flags;
    CheckedFile *checked = &load->checked;
    *checked = (CheckedFile){&load->text,   &load->rules,
                             &load->client, flags[FLAG_RUN] ? flags[FLAG_RUN] : "",
                             report_fault,  load};
    Problem cause;
    bool ok = text_file_read(&load->text, invocation->operands[0], flags[FLAG_ENCODING], &cause) &&
              records_prepare(&load->text, &cause) && checked_file_read(checked, &cause) &&
              check_bad_rows(load, &cause);
    if (ok)
        joined_file_review(checked);
    repeats_add_warnings(&checked->repeats, &checked->warnings);
    command_warn_of_file(load->name, &checked->warnings);
    return ok || problem_set(problem, "%s: %s", load->name, cause.text);
}

static bool print_first_request(Load *load, Problem *problem)
{
    const CheckedFile *checked = &load->checked;
    JoinedFile file;
    RowRequest request;
    joined_file_open(&file, checked);
    REQUIRE(joined_file_next(&file, &request));
    Buffer message = {0}, out = {0};
    request_file_write(&message, &request, row_id(&load->arena, &checked->hash, 1), NULL);
    joined_file_close(&file);

    size_t row_count = checked->good_count + checked->bad_count;
    buffer_format(&out, "%zu row%s checked, ", row_count, row_count == 1 ? " was" : "s were");
    if (checked->bad_count)
        buffer_format(&out, "%zu would be skipped as bad, ", checked->bad_count);
    buffer_add(&out, "and nothing was sent. The first request would be:\n");
    stream_add_json(&out, buffer_text(&message));
    buffer_add_char(&out, '\n');
    bool ok = stream_print(&out, problem);
    buffer_free(&message);
    buffer_free(&out);
    return ok;
}

static int load_file(Load *load, const Invocation *invocation)
{
    bool is_dry_run = invocation->flags[FLAG_DRY_RUN];
    Problem problem;
    if (!read_rules(load, invocation, &problem) || !check_file(load, invocation, &problem) ||
        !(is_dry_run || producer_connect(&load->client.producer, &problem)))
        return command_fail("%s; nothing was sent", problem.text);

    Outcomes *outcomes = &load->outcomes;
    outcomes->skipped_count = load->checked.bad_count;
    outcomes->exit_status = outcomes->skipped_count ? EXIT_REFUSED : EXIT_SUCCESS;
    if (is_dry_run ? print_first_request(load, &problem)
                   : sender_send(&load->client, &load->checked, outcomes, &problem))
        return outcomes->exit_status;
    return command_fail("%s%s", problem.text,
                        is_dry_run ? "" : "; run this again to send the rest");
}

static int load_main(const Invocation *invocation)
{
    Problem problem;
    int64_t timeout_ms;
    if (!command_read_timeout(invocation->flags[FLAG_TIMEOUT], "30", &timeout_ms, &problem))
        return command_fail("%s", problem.text);

    Suspects suspects;
    suspects_init(&suspects);
    Load load = {.name = text_file_name(invocation->operands[0]), .rules.suspects = &suspects};
    client_init(&load.client, &invocation->config->redis, timeout_ms);
    int status = load_file(&load, invocation);
    client_close(&load.client);
    outcomes_free(&load.outcomes);
    buffer_free(&load.text);
    checked_file_free(&load.checked);
    arena_free(&load.arena);
    suspects_free(&suspects);
    return status;
}

const Command LOAD_COMMAND = {
    .name = "load",
    .operands = "FILE [KEY=VALUE]...",
    .summary = "Send one request for each row of a table, or of JSON Lines",
    .details = "  headcount load stock.csv op=restock\n\n"
               "The header names the fields, and the words give those that all rows share.\n"
               "Running it again takes effect once. Exits as send does.",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .flags[FLAG_MAP] = {"map", "COLUMN=FIELD",
                        "read a column as a field, or with no FIELD drop it"},
    .flags[FLAG_SET] = {"set", "FIELD=TEXT", "build a field from cells, as in event={SKU}@{Shop}"},
    .flags[FLAG_IGNORE_OTHERS] = {"ignore-others", NULL, "drop the columns that no flag names"},
    .flags[FLAG_DATA] = {"data", NULL, "keep the columns that are no fields in data"},
    .flags[FLAG_SUM] = {"sum", NULL, "add up the rows of a stock take that name one item"},
    .flags[FLAG_SKIP_BAD] = {"skip-bad", NULL, "send the good rows, and name the bad ones"},
    .flags[FLAG_DRY_RUN] = {"dry-run", NULL, "check every row, and send none"},
    .flags[FLAG_RUN] = {"run", "NAME", "let a file that was loaded before count again"},
    .flags[FLAG_ENCODING] = {"encoding", "NAME", "read the file in this encoding"},
    .flags[FLAG_TIMEOUT] = {"timeout", "SECONDS", "give up after this long without progress (30)"},
    .run = load_main,
};
