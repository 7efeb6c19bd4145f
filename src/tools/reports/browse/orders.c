#include "reports/browse/orders.h"

#include "store/sql/text.h"

/* This reads the table, because the view headcount_order_lines lacks an order that has no line. */
void browse_orders(Reading *reading)
{
    const char *start = reading_typed_name(reading, reading->question->search).exact;
    sql_add(&reading->sql,
            "SELECT name AS `from`, name FROM headcount_orders WHERE name >= ?s AND name >= ?s"
            " AND name < CONCAT(?s, '\U0010FFFF') AND version > 0 ORDER BY name LIMIT ?i",
            reading->question->from, start, start, PAGE_ROWS + 1);
    reading_add_rows(reading, "rows");
}
