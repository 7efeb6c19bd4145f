#include "admin/audit.h"

#include <inttypes.h>
#include <stdlib.h>

#include "rules/places/recount.h"
#include "store/client/session.h"
#include "store/schema.h"
#include "store/sql/text.h"
#include "store/transaction.h"
#include "terminal/command.h"
#include "terminal/stream.h"

#define EXIT_DIFFERENCES 1
#define PAGE_EVENTS 200

typedef struct {
    MYSQL *mysql;
    bool repairs;
    int64_t event_count, differing_count, unrepaired_count;
} Audit;

typedef struct {
    Task task;
    Arena arena;
    const char *after;
    bool has_asked;
    List names;
} NamePage;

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

static void on_name_row(void *context, char **row)
{
    NamePage *page = context;
    list_append(&page->names, &page->arena, arena_copy_text(&page->arena, row[0]));
}

static void next_of_page(Task *task, Statements *statements)
{
    NamePage *page = (NamePage *)task;
    if (page->has_asked)
        return;
    page->has_asked = true;
    sql_add(&statements->sql,
            "SELECT name FROM headcount_events WHERE name>?s ORDER BY name LIMIT ?i", page->after,
            PAGE_EVENTS);
    statements_end(statements, on_name_row, page);
}

static bool run(const Audit *audit, Task *task, Problem *problem)
{
    Failure failure;
    if (task_execute_blocking(task, audit->mysql, &failure))
        return true;
    *problem = failure.problem;
    return false;
}

/* The caller frees the transaction. */
static bool recount(const Audit *audit, Transaction *transaction, List names, Locking locking,
                    Problem *problem)
{
    transaction_init(transaction, NULL);
    transaction->locking = locking;
    transaction->batch.only_recounts = true;
    EACH (const char, name, names)
        batch_event(&transaction->batch, name);
    return run(audit, &transaction->task, problem);
}

/* Corrects the tallies and then recounts, because a corrected tally does not make up for a row that
 * was deleted. */
static bool repair(Audit *audit, const char *name, Problem *problem)
{
    List names = {(void *[]){(void *)name}, 1, 1};
    Transaction transaction;
    bool ok = recount(audit, &transaction, names, LOCK_OR_WAIT, problem);
    transaction_free(&transaction);
    if (!ok)
        return false;
    ok = recount(audit, &transaction, names, LOCK_NOTHING, problem);
    audit->unrepaired_count += recount_differences(batch_event(&transaction.batch, name)).count > 0;
    transaction_free(&transaction);
    return ok;
}

static bool audit_events(Audit *audit, List names, Problem *problem)
{
    Transaction transaction;
    bool ok = recount(audit, &transaction, names, LOCK_NOTHING, problem);
    EACH (const Event, event, transaction.batch.events) {
        audit->event_count += event->presence == EVENT_PRESENT;
        if (!ok || !recount_differences(event).count)
            continue;
        audit->differing_count++;
        EACH (const Difference, difference, recount_differences(event))
            print_difference(event->row.name, difference);
        if (audit->repairs)
            ok = repair(audit, event->row.name, problem);
    }
    transaction_free(&transaction);
    return ok;
}

static bool audit_database(Audit *audit, const char *event, Problem *problem)
{
    if (event)
        return audit_events(audit, (List){(void *[]){(void *)event}, 1, 1}, problem);

    char last_name[4 * MAX_NAME_BYTES + 1] = "";
    for (;;) {
        NamePage page = {.task.next = next_of_page, .after = last_name};
        bool ok = run(audit, &page.task, problem) &&
                  (!page.names.count || audit_events(audit, page.names, problem));
        show_progress(audit);
        bool has_more = ok && page.names.count == PAGE_EVENTS;
        if (has_more)
            snprintf(last_name, sizeof last_name, "%s", (char *)page.names.items[PAGE_EVENTS - 1]);
        arena_free(&page.arena);
        if (!has_more)
            return ok;
    }
}

static int conclude(const Audit *audit)
{
    printf("Checked %" PRId64 " event%s: ", audit->event_count, plural(audit->event_count));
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
    if (audit->unrepaired_count)
        puts("The rest have lost rows. Restore those from a backup, or delete the event.");
    return audit->unrepaired_count ? EXIT_DIFFERENCES : EXIT_SUCCESS;
}

int audit_run(const DatabaseConfig *config, const char *event, bool repairs)
{
    Session session;
    Problem problem;
    bool ok = session_open(&session, config, repairs ? SESSION_WRITER : SESSION_READER, ANY_HOST,
                           &problem);
    Audit audit = {session.mysql, repairs};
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
