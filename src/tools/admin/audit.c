#include "admin/audit.h"

#include <inttypes.h>
#include <stdlib.h>

#include "admin/order_audit.h"
#include "reports/command_sql.h"
#include "rules/places/recount.h"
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

/* The caller frees the transaction. */
static bool recount(const Audit *audit, Transaction *transaction, List names, Locking locking,
                    Problem *problem)
{
    transaction_init(transaction, NULL);
    transaction->locking = locking;
    transaction->batch.only_recounts = true;
    EACH (const char, name, names)
        batch_event(&transaction->batch, name);
    Failure failure;
    return task_execute_blocking(&transaction->task, audit->mysql, &failure) ||
           problem_set(problem, "database: %s", failure.problem.text);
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
    bool ok = true;
    for (bool has_more = true; has_more;) {
        Arena arena = {0};
        Buffer sql = {0};
        List rows, names = {0};
        sql_add(&sql, "SELECT name FROM headcount_events WHERE name > ?s ORDER BY name LIMIT ?i",
                last_name, PAGE_EVENTS);
        ok = command_sql_fetch(audit->mysql, sql, &arena, &rows, problem);
        EACH (char *, row, rows)
            list_append(&names, &arena, row[0]);
        ok = ok && (!names.count || audit_events(audit, names, problem));
        show_progress(audit);
        has_more = ok && names.count == PAGE_EVENTS;
        if (has_more)
            snprintf(last_name, sizeof last_name, "%s", (char *)list_last(names));
        arena_free(&arena);
    }
    return ok;
}

static int conclude(const Audit *audit, int64_t order_count)
{
    printf("Checked %" PRId64 " event%s", audit->event_count, plural(audit->event_count));
    if (order_count)
        printf(" and %" PRId64 " order%s", order_count, plural(order_count));
    printf(": ");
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
    if (!command_sql_open(&session, config, repairs ? SESSION_WRITER : SESSION_READER, &problem))
        return command_fail("%s", problem.text);
    Audit audit = {session.mysql, repairs};
    OrderAudit orders = {0};
    bool ok = audit_database(&audit, event, &problem) &&
              (!event || audit.event_count || command_sql_no_such_event(event, &problem)) &&
              order_audit_run(&orders, session.mysql, event, repairs, &problem);
    audit.differing_count += orders.differing.count;
    audit.unrepaired_count += orders.unrepaired.count;
    arena_free(&orders.arena);
    mysql_close(session.mysql);
    stream_erase_progress();
    return ok ? conclude(&audit, orders.order_count) : command_fail("%s", problem.text);
}
