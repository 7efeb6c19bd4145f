#include "reports/order_report.h"

#include "reports/command_sql.h"
#include "store/sql/text.h"

static bool count_orders(OrderReport *report, Arena *arena, MYSQL *mysql, Problem *problem)
{
    Buffer sql = {0};
    buffer_add(&sql, "SELECT COUNT(*), COUNT(expires_ms) FROM headcount_live_orders");
    List rows;
    bool ok = command_sql_fetch(mysql, sql, arena, &rows, problem);
    EACH (char *, row, rows)
        *report = (OrderReport){sql_number(row[0]), sql_number(row[1])};
    return ok;
}

bool order_report_read(OrderReport *report, Arena *arena, MYSQL *mysql, const char *order,
                       Problem *problem)
{
    if (!order)
        return count_orders(report, arena, mysql, problem);
    Buffer sql = {0};
    sql_add(&sql,
            "SELECT o.status, o.version, o.expires_ms,"
            " l.line, l.event, l.registration, l.status, l.quantity, l.redeemed"
            " FROM headcount_live_orders o LEFT JOIN"
            " (SELECT * FROM headcount_order_lines WHERE `order` = ?s) l ON TRUE"
            " WHERE o.name = ?s ORDER BY l.line, l.event",
            order, order);
    List rows;
    if (!command_sql_fetch(mysql, sql, arena, &rows, problem))
        return false;
    /* The order comes once with each of its parts, or once without any. */
    EACH (char *, row, rows) {
        *report = (OrderReport){
            0, 0, order, row[0], sql_number(row[1]), sql_number(row[2]), report->parts};
        ReportedPart part = {
            row[3], row[4], row[5], row[6], sql_number(row[7]), sql_number(row[8])};
        if (part.line)
            list_append(&report->parts, arena, ARENA_CLONE(arena, part));
    }
    return rows.count || problem_set(problem, "there is no order \"%s\"", order);
}
