#include "store/cart_count.h"

#include "rules/parts/carts.h"
#include "store/sql/text.h"
#include "store/tables/table.h"

/* See registration_is_record(). */
#define CART_ID                                                                                    \
    "LEFT(name,CHAR_LENGTH(name)-CHAR_LENGTH(SUBSTRING_INDEX(name,'.',COALESCE(fingerprint,-1)))-" \
    "1)"

static void start_update(Statements *statements, RemovedRegistrations removed)
{
    buffer_format(&statements->sql,
                  "UPDATE (SELECT " CART_ID " cart,COUNT(*) n FROM (SELECT name,fingerprint %s) r"
                  " WHERE COALESCE(fingerprint,-1)<0 GROUP BY cart) l"
                  " STRAIGHT_JOIN headcount_carts c" BY_KEY " ON c.id=l.cart",
                  removed.rows);
    sql_add(&statements->sql, " AND c.last_event_id>=?n AND FIND_IN_SET('?n',c.event_hashes)",
            removed.event_id, carts_hash_name(removed.event_name));
}

/* Two statements, because a join's assignments are made in no certain order. */
void cart_count_lower(Statements *statements, RemovedRegistrations removed)
{
    start_update(statements, removed);
    statements_add(statements, " SET c.registrations=c.registrations-l.n");
    start_update(statements, removed);
    sql_add(&statements->sql, " SET c.forget_ms=?n WHERE c.registrations<=0", removed.forget_ms);
    statements_end(statements, NULL, NULL);
}
