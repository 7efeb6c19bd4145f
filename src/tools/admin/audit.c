#include "admin/audit.h"

#include <stdio.h>

#include "store/sql/text.h"
#include "store/transaction.h"

#define PAGE_EVENTS 200

typedef struct {
    Task task;
    Arena arena;
    const char *after;
    bool has_asked;
    List names;
} NamePage;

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
            audit->on_difference(event->row.name, difference);
        if (audit->repairs)
            ok = repair(audit, event->row.name, problem);
    }
    transaction_free(&transaction);
    return ok;
}

bool audit_database(Audit *audit, const char *event, Problem *problem)
{
    if (event)
        return audit_events(audit, (List){(void *[]){(void *)event}, 1, 1}, problem);

    char last_name[4 * MAX_NAME_BYTES + 1] = "";
    for (;;) {
        NamePage page = {.task.next = next_of_page, .after = last_name};
        bool ok = run(audit, &page.task, problem) &&
                  (!page.names.count || audit_events(audit, page.names, problem));
        audit->on_progress(audit);
        bool has_more = ok && page.names.count == PAGE_EVENTS;
        if (has_more)
            snprintf(last_name, sizeof last_name, "%s", (char *)page.names.items[PAGE_EVENTS - 1]);
        arena_free(&page.arena);
        if (!has_more)
            return ok;
    }
}
