#include "files/load/sender.h"
#include "producer/request_words.h"
#include "terminal/command.h"

#define MAX_SHOWN_FAULTS 20

enum {
    FLAG_MAP,
    FLAG_SET,
    FLAG_IGNORE_OTHERS,
    FLAG_DATA,
    FLAG_WHERE,
    FLAG_MINUS,
    FLAG_SUM,
    FLAG_AS_IS,
    FLAG_SKIP_BAD,
    FLAG_DRY_RUN,
    FLAG_RUN,
    FLAG_REST,
    FLAG_ENCODING,
    FLAG_TIMEOUT,
};

typedef struct {
    const char *name; /* Of the file, in messages. */
    CheckedFile checked;
    RetryingClient client;
    History history;
} Load;

static bool read_rules(RequestFile *file, const Invocation *invocation, Problem *problem)
{
    ColumnRules *rules = &file->table.rules;
    Arena *arena = &file->table.arena;
    const List *values = invocation->repeated_flags;
    rules->keeps_data = invocation->flags[FLAG_DATA];
    rules->ignores_others = invocation->flags[FLAG_IGNORE_OTHERS];
    if (rules->ignores_others && !values[FLAG_MAP].count && !values[FLAG_SET].count)
        return problem_set(problem, "--ignore-others needs --map or --set, or no column is left");
    if (rules->ignores_others && rules->keeps_data)
        return problem_set(problem, "--ignore-others drops the columns that --data would keep");
    return columns_add_flags(rules, arena, USE_MAP, values[FLAG_MAP], problem) &&
           columns_add_flags(rules, arena, USE_SET, values[FLAG_SET], problem) &&
           columns_add_flags(rules, arena, USE_WHERE, values[FLAG_WHERE], problem) &&
           columns_add_flags(rules, arena, USE_MINUS, values[FLAG_MINUS], problem) &&
           words_read(&file->shared, arena, invocation->operands + 1, problem) &&
           (!members_find(file->shared, "id") ||
            problem_set(problem, "the rows cannot share an id; to name this run, use --run"));
}

static void report_fault(void *context, const char *fault)
{
    const Load *load = context;
    if (load->checked.skips_bad || load->checked.bad_count <= MAX_SHOWN_FAULTS)
        command_fail("%s: %s", load->name, fault);
}

static bool check_file(Load *load, const Invocation *invocation, Problem *problem)
{
    Table *table = &load->checked.file.table;
    const char *encoding = invocation->flags[FLAG_ENCODING];
    Problem cause, doubts;
    bool is_read = text_file_read(&table->text, invocation->operands[0], encoding, &cause) &&
                   checked_file_read(&load->checked, &cause);
    return (doubts_report(&table->doubts, load->name, &doubts) && is_read) ||
           problem_set(problem, "%s: %s", load->name, is_read ? doubts.text : cause.text);
}

static int load_file(Load *load, const Invocation *invocation)
{
    bool is_dry_run = invocation->flags[FLAG_DRY_RUN];
    Problem problem;
    if (!read_rules(&load->checked.file, invocation, &problem) ||
        !check_file(load, invocation, &problem) ||
        !(is_dry_run || (producer_connect(&load->client.producer, &problem) &&
                         history_begin(&load->history, &problem))))
        return command_fail("%s; nothing was sent", problem.text);
    return is_dry_run ? sender_show_first(&load->checked)
                      : sender_send(&load->client, &load->checked, &load->history);
}

static int load_main(const Invocation *invocation)
{
    const char *const *flags = invocation->flags;
    Problem problem;
    int64_t timeout_ms;
    if (!command_read_timeout(flags[FLAG_TIMEOUT], "30", &timeout_ms, &problem))
        return command_fail("%s", problem.text);

    Suspects suspects;
    suspects_init(&suspects);
    const char *run = flags[FLAG_RUN] ? flags[FLAG_RUN] : "";
    Load load = {
        .name = text_file_name(invocation->operands[0]),
        .checked = {.file = {.table = {&suspects, flags[FLAG_AS_IS]}, .client = &load.client},
                    .run = run,
                    .skips_bad = flags[FLAG_SKIP_BAD],
                    .report = report_fault,
                    .context = &load,
                    .repeats.adds_up = flags[FLAG_SUM]},
        .history = {&load.client.producer, &load.checked.hash, run, flags[FLAG_REST]},
    };
    client_init(&load.client, &invocation->config->redis, timeout_ms);
    int status = load_file(&load, invocation);
    client_close(&load.client);
    history_free(&load.history);
    checked_file_free(&load.checked);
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
    .flags[FLAG_MAP] = {"map", "COLUMN=FIELD", "read a column as a field, or as none"},
    .flags[FLAG_SET] = {"set", "FIELD=TEXT", "build a field from cells: event={SKU}@{Shop}"},
    .flags[FLAG_IGNORE_OTHERS] = {"ignore-others", NULL, "drop the columns that no flag names"},
    .flags[FLAG_DATA] = {"data", NULL, "keep the columns that are no fields in data"},
    .flags[FLAG_WHERE] = {"where", "COLUMN=VALUES", "send only the rows with one of these values"},
    .flags[FLAG_MINUS] = {"minus", "COLUMN", "take this column's number off each count"},
    .flags[FLAG_AS_IS] = {"as-is", NULL, "the doubtful cells are meant"},
    .flags[FLAG_REST] = {"rest", NULL, "send only what has not succeeded in earlier loads"},
    .flags[FLAG_SUM] = {"sum", NULL, "add up the counts of one item"},
    .flags[FLAG_SKIP_BAD] = {"skip-bad", NULL, "send the good rows, and name the bad ones"},
    .flags[FLAG_DRY_RUN] = {"dry-run", NULL, "check every row, and send none"},
    .flags[FLAG_RUN] = {"run", "NAME", "let a file that was loaded before count again"},
    .flags[FLAG_ENCODING] = {"encoding", "NAME", "read the file in this encoding"},
    .flags[FLAG_TIMEOUT] = {"timeout", "SECONDS", "give up after this long without progress (30)"},
    .run = load_main,
};
