#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/stream.h"
#include "cli/table/cell.h"
#include "protocol/json.h"
#include "store/listing.h"

#define FLUSH_BYTES (64 * KIB)

enum {
    FLAG_CODES,
    FLAG_JSON,
};

typedef struct {
    const Column *columns;
    bool as_json;
    Buffer value;
    Buffer out;
} Exporter;

/* The value as it is shown, valid until the next call. NULL stays NULL. */
static const char *present(Exporter *exporter, const Column *column, const char *value)
{
    if (!value || column->kind == COLUMN_TEXT)
        return value;
    buffer_clear(&exporter->value);
    if (column->kind == COLUMN_TIME)
        clock_add_time(&exporter->value, strtoll(value, NULL, 10));
    else
        stream_add_json(&exporter->value, value);
    return buffer_text(&exporter->value);
}

static void add_json_member(Buffer *out, const Column *column, const char *value, bool is_first)
{
    if (is_first)
        buffer_add_char(out, '{');
    json_key(out, column->name);
    if (value && column->kind != COLUMN_JSON)
        json_add_string(out, value);
    else
        buffer_add(out, value ? value : "null");
}

static void add_csv_cell(Buffer *out, const char *value, bool is_first)
{
    if (!is_first)
        buffer_add_char(out, ',');
    cell_add(out, value ? value : "");
}

static bool on_row(char *const *values, void *context, Problem *problem)
{
    Exporter *exporter = context;
    for (size_t i = 0; exporter->columns[i].name; i++) {
        const char *value = present(exporter, &exporter->columns[i], values[i]);
        if (exporter->as_json)
            add_json_member(&exporter->out, &exporter->columns[i], value, i == 0);
        else
            add_csv_cell(&exporter->out, value, i == 0);
    }
    buffer_add(&exporter->out, exporter->as_json ? "}\n" : "\n");
    return exporter->out.length < FLUSH_BYTES || stream_print(&exporter->out, problem);
}

static bool write_listing(MYSQL *mysql, const Listing *listing, const char *event, bool as_json,
                          Problem *problem)
{
    Exporter exporter = {.columns = listing->columns, .as_json = as_json};
    if (!as_json) {
        for (size_t i = 0; listing->columns[i].name; i++)
            add_csv_cell(&exporter.out, listing->columns[i].name, i == 0);
        buffer_add_char(&exporter.out, '\n');
    }
    bool ok = listing_stream(mysql, listing, event, on_row, &exporter, problem) &&
              stream_print(&exporter.out, problem);
    buffer_free(&exporter.value);
    buffer_free(&exporter.out);
    return ok;
}

static int run_export(const Invocation *invocation)
{
    const char *event = invocation->operands[0];
    bool wants_codes = invocation->flags[FLAG_CODES];
    Session session;
    Problem problem;
    if (!listing_open(&session, &invocation->config->database, &problem))
        return command_fail("%s", problem.text);

    bool is_pool;
    bool ok =
        listing_is_pool(session.mysql, event, &is_pool, &problem) &&
        (is_pool || !wants_codes || problem_set(&problem, "\"%s\" is not a code pool", event)) &&
        write_listing(session.mysql, wants_codes ? &CODE_LISTING : &ROSTER_LISTING, event,
                      invocation->flags[FLAG_JSON], &problem);
    mysql_close(session.mysql);
    return ok ? EXIT_SUCCESS : command_fail("%s", problem.text);
}

const Command EXPORT_COMMAND = {
    .name = "export",
    .operands = "EVENT",
    .summary = "Print an event's registrations or codes as CSV, oldest first",
    .least_operands = 1,
    .most_operands = 1,
    .flags[FLAG_CODES] = {"codes", NULL, "print a pool's codes, not its registrations"},
    .flags[FLAG_JSON] = {"json", NULL, "print one JSON object a line"},
    .run = run_export,
};
