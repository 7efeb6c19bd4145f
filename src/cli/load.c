#include <stdlib.h>

#include "base/memory.h"
#include "cli/command.h"
#include "cli/field_type.h"
#include "cli/load/repeats.h"
#include "cli/load/sender.h"
#include "cli/request_words.h"
#include "cli/stream.h"

#define MAX_SHOWN_FAULTS 20

enum {
    FLAG_MAP,
    FLAG_DATA,
    FLAG_DRY_RUN,
    FLAG_RUN,
    FLAG_ENCODING,
    FLAG_TIMEOUT,
};

typedef struct {
    const char *name; /* Of the file, in messages. */
    TextFile text;
    RowRules rules;
    size_t row_count;
    size_t fault_count;
    LoadHash hash;
    RetryingClient client;
    Outcomes outcomes;
    Buffer message;
    Arena arena;
} Load;

static bool read_rename(Load *load, const char *flag, Problem *problem)
{
    const char *equals = strrchr(flag, '=');
    if (!equals || equals == flag)
        return problem_set(problem, "--map takes COLUMN=FIELD, not \"%s\"", flag);
    Rename *rename = ARENA_NEW(&load->arena, Rename);
    *rename = (Rename){header_fold(&load->arena, (Span){flag, (size_t)(equals - flag)}),
                       header_fold(&load->arena, span_of(equals + 1))};
    list_append(&load->rules.renames, &load->arena, rename);
    return !*rename->field || is_request_field(rename->field) ||
           problem_set(problem, "--map: no op has a field \"%s\"", rename->field);
}

static bool read_rules(Load *load, const Invocation *invocation, Problem *problem)
{
    RowRules *rules = &load->rules;
    rules->keeps_data = invocation->flags[FLAG_DATA];
    EACH (const char, flag, invocation->repeated_flags[FLAG_MAP])
        if (!read_rename(load, flag, problem))
            return false;
    return words_read(&rules->shared, &load->arena, invocation->operands + 1,
                      invocation->operand_count - 1, problem) &&
           (!members_find(rules->shared, "id") ||
            problem_set(problem, "the rows cannot share an id; to name this run, use --run"));
}

static bool check_request(Load *load, const RowRequest *request, Repeats *repeats, Problem *problem)
{
    Arena arena = {0};
    Parsed parsed;
    request_file_parse(&parsed, &arena, &load->message, request,
                       row_id(&arena, &load->hash, ++load->row_count), &load->client);
    const char *cause = parsed.refusal ? parsed.refusal->message : parsed.rejection;
    bool ok = cause ? problem_set(problem, "line %zu: %s", request->line, cause)
                    : repeats_check(repeats, &parsed.request, request->line, problem);
    if (ok)
        load_hash_add(&load->hash, &parsed.request, members_find(request->members, "id"));
    arena_free(&arena);
    return ok;
}

static void check_rows(Load *load, RequestFile *file, const char *run, Buffer *warnings)
{
    load_hash_start(&load->hash, run);
    Repeats repeats = {0};
    RowRequest request;
    Problem fault;
    for (RecordResult result; (result = request_file_next(file, &request, &fault)) != RECORD_END;) {
        bool is_good = result == RECORD_READ && check_request(load, &request, &repeats, &fault);
        if (!is_good && ++load->fault_count <= MAX_SHOWN_FAULTS)
            command_fail("%s: %s", load->name, fault.text);
    }
    load_hash_finish(&load->hash);
    request_file_add_warnings(file, warnings);
    repeats_add_warnings(&repeats, warnings);
    repeats_free(&repeats);
}

static bool check_file(Load *load, const Invocation *invocation, Problem *problem)
{
    const char *const *flags = invocation->flags;
    Problem cause;
    if (!text_file_read(&load->text, invocation->operands[0], flags[FLAG_ENCODING], &cause) ||
        !records_prepare(&load->text, &cause))
        return problem_set(problem, "%s: %s", load->name, cause.text);

    RequestFile file;
    Buffer warnings = {0};
    bool ok = request_file_open(&file, &load->text, &load->rules, &cause) ||
              problem_set(problem, "%s: %s", load->name, cause.text);
    if (ok) {
        check_rows(load, &file, flags[FLAG_RUN] ? flags[FLAG_RUN] : "", &warnings);
        command_warn_of_file(load->name, &warnings);
    }
    buffer_free(&warnings);
    request_file_close(&file);
    if (load->fault_count)
        return problem_set(problem, "%s: %zu bad row%s", load->name, load->fault_count,
                           load->fault_count == 1 ? "" : "s");
    return ok &&
           (load->row_count || problem_set(problem, "%s: there are no rows in it", load->name));
}

static bool print_first_row(Load *load, RequestFile *file, Problem *problem)
{
    RowRequest request;
    REQUIRE(request_file_next(file, &request, problem) == RECORD_READ);
    Buffer out = {0};
    buffer_format(&out, "%zu row%s checked, and nothing was sent. The first request would be:\n",
                  load->row_count, load->row_count == 1 ? " was" : "s were");
    buffer_clear(&load->message);
    request_file_write(&load->message, &request, row_id(&load->arena, &load->hash, 1), NULL);
    stream_add_json(&out, buffer_text(&load->message));
    buffer_add_char(&out, '\n');
    bool ok = stream_print(&out, problem);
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

    RequestFile file;
    REQUIRE(request_file_open(&file, &load->text, &load->rules, &problem));
    bool ok = is_dry_run ? print_first_row(load, &file, &problem)
                         : sender_send(&load->client, &file, load->row_count, &load->hash,
                                       &load->outcomes, &problem);
    request_file_close(&file);
    if (ok)
        return load->outcomes.exit_status;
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
    text_file_free(&load.text);
    buffer_free(&load.message);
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
    .flags[FLAG_DATA] = {"data", NULL, "keep the columns that are no fields in data"},
    .flags[FLAG_DRY_RUN] = {"dry-run", NULL, "check every row, and send none"},
    .flags[FLAG_RUN] = {"run", "NAME", "let a file that was loaded before count again"},
    .flags[FLAG_ENCODING] = {"encoding", "NAME", "read the file in this encoding"},
    .flags[FLAG_TIMEOUT] = {"timeout", "SECONDS", "give up after this long without progress (30)"},
    .run = load_main,
};
