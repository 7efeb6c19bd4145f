#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/stream.h"
#include "cli/table/cell.h"
#include "protocol/json.h"
#include "store/command_sql.h"
#include "store/listing.h"

#define FLUSH_BYTES (64 * KIB)

enum {
    FLAG_CODES,
    FLAG_SEATS,
    FLAG_DRAW,
    FLAG_JSON,
};

typedef struct {
    const ListingColumn *columns;
    bool as_json;
    int64_t row_count;
    Buffer value;
    Buffer out;
} Exporter;

/* The value as it is shown, valid until the next call, or NULL if it is missing. */
static const char *present(Exporter *exporter, const ListingColumn *column, const char *value)
{
    /* CSV output puts an apostrophe before a formula. A value that starts with an apostrophe gets
     * one too, so a reader can always take a leading one off. */
    bool needs_apostrophe =
        column->kind == COLUMN_EXACT_TEXT && !exporter->as_json && *value == '\'';
    buffer_clear(&exporter->value);
    if (needs_apostrophe)
        buffer_format(&exporter->value, "'%s", value);
    else if (column->kind == COLUMN_ROW_NUMBER)
        buffer_add_number(&exporter->value, exporter->row_count);
    else if (value && column->kind == COLUMN_TIME)
        clock_add_time(&exporter->value, strtoll(value, NULL, 10));
    else if (value && column->kind == COLUMN_JSON)
        stream_add_json(&exporter->value, value);
    else
        return value;
    return buffer_text(&exporter->value);
}

static void add_json_member(Buffer *out, const ListingColumn *column, const char *value,
                            bool is_first)
{
    if (is_first)
        buffer_add_char(out, '{');
    json_key(out, column->name);
    if (value && column->kind != COLUMN_JSON && column->kind != COLUMN_ROW_NUMBER)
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
    exporter->row_count++;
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

/* Returns NULL if the event has no such rows. */
static const Listing *choose_listing(const Invocation *invocation, EventFacts facts,
                                     Problem *problem)
{
    const char *const *flags = invocation->flags;
    const char *lacking = flags[FLAG_CODES] && !facts.is_pool     ? "is not a code pool"
                          : flags[FLAG_SEATS] && !facts.is_seated ? "has no numbered seats"
                          : flags[FLAG_DRAW] && !facts.is_lottery ? "has no lottery"
                                                                  : NULL;
    if (lacking) {
        problem_set(problem, "\"%s\" %s", invocation->operands[0], lacking);
        return NULL;
    }
    if (!flags[FLAG_DRAW])
        return flags[FLAG_CODES]   ? &CODE_LISTING
               : flags[FLAG_SEATS] ? &SEAT_LISTING
                                   : &ROSTER_LISTING;
    if (!facts.has_digest)
        command_warn("the entries have not closed yet, so this list may still change");
    return facts.has_ranks ? &DRAW_LISTING : &ENTRY_LISTING;
}

static int export_main(const Invocation *invocation)
{
    const char *const *flags = invocation->flags;
    const char *event = invocation->operands[0];
    if (!!flags[FLAG_CODES] + !!flags[FLAG_SEATS] + !!flags[FLAG_DRAW] > 1)
        return command_fail("export takes only one of --codes, --seats and --draw");
    Session session;
    Problem problem;
    if (!command_sql_open(&session, &invocation->config->database, SESSION_READER, &problem))
        return command_fail("%s", problem.text);

    EventFacts facts;
    const Listing *listing = listing_read_facts(session.mysql, event, &facts, &problem)
                                 ? choose_listing(invocation, facts, &problem)
                                 : NULL;
    bool ok = listing && write_listing(session.mysql, listing, event, flags[FLAG_JSON], &problem);
    mysql_close(session.mysql);
    return ok ? EXIT_SUCCESS : command_fail("%s", problem.text);
}

const Command EXPORT_COMMAND = {
    .name = "export",
    .operands = "EVENT",
    .summary = "Print an event's registrations, codes, seats or draw as CSV",
    .least_operands = 1,
    .most_operands = 1,
    .flags[FLAG_CODES] = {"codes", NULL, "print a pool's codes, not its registrations"},
    .flags[FLAG_SEATS] = {"seats", NULL, "print its seats"},
    .flags[FLAG_DRAW] = {"draw", NULL, "print its lottery's entries, with their ranks"},
    .flags[FLAG_JSON] = {"json", NULL, "print one JSON object a line"},
    .run = export_main,
};
