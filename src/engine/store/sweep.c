#include "store/sweep.h"

#include <stdio.h>

#include "store/sql/text.h"

#define SWEEP_EVENTS 1000
#define PRUNED_ROWS 1000

#define OLD_ORDERS                                           \
    "(SELECT name FROM headcount_orders FORCE INDEX(by_age)" \
    " WHERE forget_ms<=" SQL_NOW_MS " ORDER BY forget_ms LIMIT 200) aged"
#define ORDER_IDS " headcount_order_requests q FORCE INDEX(PRIMARY)"

/* An order may have any number of ids, so those go first, a step at a time. The order's age is
 * checked again under its lock, in case of a new request. */
static void prune_orders(Statements *statements)
{
    sql_add(&statements->sql,
            "DELETE q FROM (SELECT q.order_name,q.id FROM " OLD_ORDERS " STRAIGHT_JOIN" ORDER_IDS
            " ON q.order_name=aged.name LIMIT ?i) d"
            " STRAIGHT_JOIN" ORDER_IDS " ON q.order_name=d.order_name AND q.id=d.id",
            PRUNED_ROWS);
    statements_end(statements, NULL, NULL);
    statements_add(statements,
                   "DELETE o FROM (SELECT name FROM " OLD_ORDERS " WHERE (SELECT 1 FROM" ORDER_IDS
                   " WHERE q.order_name=aged.name LIMIT 1) IS NULL LIMIT 200) d"
                   " STRAIGHT_JOIN headcount_orders o FORCE INDEX(PRIMARY) ON o.name=d.name"
                   " WHERE o.forget_ms<=" SQL_NOW_MS);
}

static const struct {
    const char *table;
    const char *condition;
    void (*prune)(Statements *statements); /* Optional, in place of a plain DELETE. */
} PRUNED[] = {
    {"headcount_requests", ""},
    {"headcount_carts", ""},
    {"headcount_notice_owners", ""},
    {"headcount_deleted_events", " AND stage IS NULL"},
    {"headcount_orders", "", prune_orders},
};

static void on_due_row(void *context, char **row)
{
    Sweep *sweep = context;
    sweep->due_count++;
    sweep->last_due_ms = sql_number(row[1]);
    snprintf(sweep->last_name, sizeof sweep->last_name, "%s", row[0]);
    sweep->on_due(sweep->task.owner, row[0]);
}

static void find_due_events(Sweep *sweep, Statements *statements)
{
    sql_add(&statements->sql,
            "SELECT name,due_ms FROM headcount_events FORCE INDEX(by_due)"
            " WHERE due_ms<=LEAST(?n," SQL_NOW_MS ")",
            sweep->until_ms);
    if (sweep->due_count == SWEEP_EVENTS)
        sql_add(&statements->sql, " AND (due_ms>?n OR due_ms=?n AND name>?s)", sweep->last_due_ms,
                sweep->last_due_ms, sweep->last_name);
    sql_add(&statements->sql, " ORDER BY due_ms,name LIMIT ?i", SWEEP_EVENTS);
    statements_end(statements, on_due_row, sweep);
    sweep->due_count = 0;
}

static void on_old_rows_row(void *context, char **row)
{
    for (size_t i = 0; i < COUNT_OF(PRUNED); i++)
        ((Sweep *)context)->tables_to_prune |= row[i] ? 1U << i : 0;
}

static void find_old_rows(Sweep *sweep, Statements *statements)
{
    for (size_t i = 0; i < COUNT_OF(PRUNED); i++)
        buffer_format(&statements->sql,
                      "%s(SELECT 1 FROM %s FORCE INDEX(by_age) WHERE forget_ms<=" SQL_NOW_MS
                      "%s LIMIT 1)",
                      i ? "," : "SELECT ", PRUNED[i].table, PRUNED[i].condition);
    statements_end(statements, on_old_rows_row, sweep);
}

static void on_deleted_event_row(void *context, char **row)
{
    (void)row;
    ((Sweep *)context)->found_deleted_event = true;
}

static void find_deleted_event(Sweep *sweep, Statements *statements)
{
    buffer_add(&statements->sql, "SELECT 1 FROM headcount_deleted_events FORCE INDEX(by_stage)"
                                 " WHERE stage IS NOT NULL LIMIT 1");
    statements_end(statements, on_deleted_event_row, sweep);
}

static void prune(const Sweep *sweep, Statements *statements)
{
    for (size_t i = 0; i < COUNT_OF(PRUNED); i++) {
        if (!(sweep->tables_to_prune & 1U << i))
            continue;
        if (PRUNED[i].prune) {
            PRUNED[i].prune(statements);
            continue;
        }
        buffer_format(&statements->sql,
                      "DELETE FROM %s WHERE forget_ms<=" SQL_NOW_MS
                      "%s ORDER BY forget_ms LIMIT %d",
                      PRUNED[i].table, PRUNED[i].condition, PRUNED_ROWS);
        statements_end(statements, NULL, NULL);
    }
}

static void next_statements(Task *task, Statements *statements)
{
    Sweep *sweep = (Sweep *)task;
    if (sweep->step == 0) {
        mark_check_add(&sweep->check, statements, sweep->queue_id, sweep->mark);
        find_due_events(sweep, statements);
        find_old_rows(sweep, statements);
        find_deleted_event(sweep, statements);
    } else if (sweep->step == 1 && mark_check_standing(&sweep->check) == STANDING_CURRENT) {
        prune(sweep, statements);
    }
    sweep->step++;
}

void sweep_init(Sweep *sweep, const char *queue_id, const Mark *mark,
                void (*on_due)(void *owner, const char *event))
{
    *sweep =
        (Sweep){.task.next = next_statements, .on_due = on_due, .queue_id = queue_id, .mark = mark};
}

void sweep_rewind(Sweep *sweep, int64_t until_ms)
{
    sweep->until_ms = until_ms;
    sweep->step = 0;
    sweep->tables_to_prune = 0;
    sweep->found_deleted_event = false;
}

void sweep_add_has_work(Buffer *sql)
{
    buffer_add(sql, "EXISTS(SELECT 1 FROM headcount_events WHERE due_ms<=" SQL_NOW_MS ")");
    for (size_t i = 0; i < COUNT_OF(PRUNED); i++)
        buffer_format(sql, " OR EXISTS(SELECT 1 FROM %s WHERE forget_ms<=" SQL_NOW_MS "%s)",
                      PRUNED[i].table, PRUNED[i].condition);
}

bool sweep_has_more(const Sweep *sweep)
{
    return sweep->tables_to_prune || sweep->due_count == SWEEP_EVENTS;
}
