#include "admin/order_audit.h"

#include "reports/command_sql.h"
#include "rules/orders/order_lines.h"
#include "rules/reply.h"
#include "store/sql/text.h"
#include "terminal/stream.h"

/* Each order's tally of its registrations and their count, where the two differ. */
#define MISCOUNTED_ORDERS                                                                   \
    "SELECT name, SUM(tally), SUM(is_part), MAX(NOT is_part) FROM ("                        \
    " SELECT name, registrations AS tally, 0 AS is_part FROM headcount_orders UNION ALL"    \
    " SELECT order_name, 0, 1 FROM headcount_registrations WHERE order_name IS NOT NULL) t" \
    " GROUP BY name HAVING SUM(tally) <> SUM(is_part) ORDER BY name"

/* Each part beside its order. One that was cancelled or passed on owes its order nothing. */
#define PARTS_WITH_ORDERS                                                                   \
    "SELECT o.name, o.parts, o.state, o.expires_ms, e.name, r.name, r.order_line, r.state," \
    " r.expires_ms, r.quantity"                                                             \
    " FROM headcount_events e STRAIGHT_JOIN headcount_registrations r ON r.event_id = e.id" \
    " STRAIGHT_JOIN headcount_orders o ON o.name = r.order_name"                            \
    " WHERE r.state <> 'cancelled' AND NOT COALESCE(r.transfers, 0)"

enum {
    AT_ORDER,
    AT_ORDER_LINES,
    AT_ORDER_STATE,
    AT_ORDER_EXPIRY,
    AT_EVENT,
    AT_REGISTRATION,
    AT_LINE,
    AT_STATE,
    AT_EXPIRY,
    AT_QUANTITY,
};

typedef struct {
    const char *order;
    int64_t tally, count;
} Miscount;

static void add_name(OrderAudit *audit, Map *names, const char *order)
{
    char *name = arena_copy_text(&audit->arena, order);
    *map_slot(names, &audit->arena, name) = name;
}

static bool report(OrderAudit *audit, const char *order, const char *difference, Problem *problem)
{
    add_name(audit, &audit->differing, order);
    Buffer line = {0};
    text_add_printable(&line,
                       span_of(arena_format(&audit->arena, "order %s: %s", order, difference)));
    buffer_add_char(&line, '\n');
    stream_erase_progress();
    return stream_print(&line, problem);
}

static bool on_miscounted_order(char *const *values, void *context, Problem *problem)
{
    OrderAudit *audit = context;
    Arena *arena = &audit->arena;
    Miscount miscount = {arena_copy_text(arena, values[0]), sql_number(values[1]),
                         sql_number(values[2])};
    list_append(&audit->miscounted, arena, ARENA_CLONE(arena, miscount));
    return report(
        audit, miscount.order,
        sql_number(values[3])
            ? arena_format(arena, "registrations is %s, but the rows say %s", values[1], values[2])
            : "it has registrations, but no row",
        problem);
}

static const OrderPart *find_part(char *const *row, Arena *arena)
{
    List lines = order_lines_read(arena, row[AT_ORDER_LINES]);
    const OrderLine *line = row[AT_LINE] ? order_lines_find(lines, row[AT_LINE]) : NULL;
    EACH (const OrderPart, part, line ? line->parts : (List){0})
        if (text_equals(part->event, row[AT_EVENT]) &&
            text_equals(part->registration, row[AT_REGISTRATION]))
            return part;
    return NULL;
}

/* NULL if the registration agrees with its order. An edit or a late payment may have replaced one
 * that is expired, and a sale may have been changed. */
static const char *find_contradiction(char *const *row, Arena *arena)
{
    const OrderPart *part = find_part(row, arena);
    bool is_sold = text_equals(row[AT_STATE], "confirmed");
    if (!part)
        return text_equals(row[AT_STATE], "expired") ? NULL : "is not in its line";
    if (sql_number(row[AT_ORDER_STATE]) != (is_sold ? STATE_CONFIRMED : STATE_HELD))
        return arena_format(arena, "is %s, but the order is not", row[AT_STATE]);
    if (!text_equals(row[AT_STATE], "held"))
        return NULL;
    if (!text_equals(row[AT_EXPIRY], row[AT_ORDER_EXPIRY]))
        return "ends at another time than the order";
    return sql_number(row[AT_QUANTITY]) > part->quantity ? "has more places than were ordered"
                                                         : NULL;
}

static bool on_part(char *const *row, void *context, Problem *problem)
{
    OrderAudit *audit = context;
    Arena arena = {0};
    const char *cause = find_contradiction(row, &arena);
    if (cause)
        add_name(audit, &audit->unrepaired, row[AT_ORDER]);
    bool ok = !cause || report(audit, row[AT_ORDER],
                               arena_format(&arena, "%s in %s %s", row[AT_REGISTRATION],
                                            row[AT_EVENT], cause),
                               problem);
    arena_free(&arena);
    return ok;
}

/* It leaves alone an order whose tally has changed since it was read. */
static bool mend_tally(OrderAudit *audit, MYSQL *mysql, const Miscount *miscount, Problem *problem)
{
    Buffer sql = {0};
    sql_add(&sql,
            "UPDATE headcount_orders SET registrations = ?n,"
            " forget_ms = IF(?n, NULL, kept_until_ms) WHERE name = ?s AND registrations = ?n",
            miscount->count, miscount->count, miscount->order, miscount->tally);
    bool ok = command_sql_query(mysql, sql, NULL, NULL, problem);
    if (ok && mysql_affected_rows(mysql) != 1)
        add_name(audit, &audit->unrepaired, miscount->order);
    return ok;
}

bool order_audit_run(OrderAudit *audit, MYSQL *mysql, const char *event, bool repairs,
                     Problem *problem)
{
    if (!event && !(query_number(mysql, "SELECT COUNT(*) FROM headcount_orders WHERE version",
                                 &audit->order_count, problem) &&
                    query_rows(mysql, MISCOUNTED_ORDERS, on_miscounted_order, audit, problem)))
        return false;
    EACH (const Miscount, miscount, audit->miscounted)
        if (repairs && !mend_tally(audit, mysql, miscount, problem))
            return false;
    Buffer sql = {0};
    buffer_add(&sql, PARTS_WITH_ORDERS);
    if (event)
        sql_add(&sql, " AND e.name = ?s", event);
    return command_sql_query(mysql, sql, on_part, audit, problem);
}
