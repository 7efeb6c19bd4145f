#include "terminal/command.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "admin/audit.h"
#include "base/text.h"
#include "store/client/session.h"
#include "store/schema.h"
#include "terminal/stream.h"

#define EXIT_DIFFERENCES 1

enum {
    FLAG_REPAIR
};

static void add_count(Buffer *line, int64_t count)
{
    if (count == NONE)
        buffer_add(line, "none");
    else
        buffer_add_number(line, count);
}

/* The progress stays on the terminal's last line until something else is printed. */
static void show_progress(const Audit *audit)
{
    if (stream_is_terminal(stderr))
        fprintf(stderr, "\rChecked %" PRId64 " events so far", audit->event_count);
}

static void print_difference(const char *event, const Difference *difference)
{
    stream_erase_progress();
    Buffer line = {0};
    text_add_printable(&line, span_of(event));
    buffer_format(&line, ": %s", difference->what);
    if (difference->of) {
        buffer_add(&line, " of ");
        text_add_printable(&line, span_of(difference->of));
    }
    buffer_add(&line, " is ");
    add_count(&line, difference->recorded);
    buffer_add(&line, ", but the rows say ");
    add_count(&line, difference->counted);
    puts(buffer_text(&line));
    buffer_free(&line);
}

static int conclude(const Audit *audit)
{
    printf("Checked %" PRId64 " event%s: ", audit->event_count, audit->event_count == 1 ? "" : "s");
    if (!audit->differing_count) {
        puts("no differences.");
        return EXIT_SUCCESS;
    }
    if (!audit->repairs) {
        printf("%" PRId64 " with differences. --repair mends them.\n", audit->differing_count);
        return EXIT_DIFFERENCES;
    }
    printf("%" PRId64 " with differences, %" PRId64 " repaired.\n", audit->differing_count,
           audit->differing_count - audit->unrepaired_count);
    return audit->unrepaired_count ? EXIT_DIFFERENCES : EXIT_SUCCESS;
}

static int check(const Invocation *invocation)
{
    const char *event = invocation->operand_count ? invocation->operands[0] : NULL;
    Audit audit = {.repairs = invocation->flags[FLAG_REPAIR],
                   .on_difference = print_difference,
                   .on_progress = show_progress};
    Session session;
    Problem problem;
    bool ok = session_open(&session, &invocation->config->database,
                           audit.repairs ? SESSION_WRITER : SESSION_READER, ANY_HOST, &problem);
    audit.mysql = session.mysql;
    ok = ok && schema_check(session.mysql, &problem) == SCHEMA_CURRENT &&
         audit_database(&audit, event, &problem);
    mysql_close(session.mysql);
    stream_erase_progress();
    if (!ok)
        return command_fail("database: %s", problem.text);
    if (event && !audit.event_count)
        return command_fail("there is no event \"%s\"", event);
    return conclude(&audit);
}

const Command CHECK_COMMAND = {
    .name = "check",
    .operands = "[EVENT]",
    .summary = "Recount events from their rows, and print each difference",
    .details = "It is safe on a live system. It exits 0 if no difference is left, 1 if one is,\n"
               "and 2 if it could not check.",
    .most_operands = 1,
    .flags = {[FLAG_REPAIR] = {"repair", NULL, "mend the tallies, under each event's lock"}},
    .run = check,
};
