#include "store/cart_count.h"

#include "rules/ids/carts.h"
#include "store/sql/bulk.h"
#include "store/sql/text.h"
#include "store/tables/table.h"

/* See registration_is_record(). */
#define CART_ID                                                                                    \
    "LEFT(name,CHAR_LENGTH(name)-CHAR_LENGTH(SUBSTRING_INDEX(name,'.',COALESCE(fingerprint,-1)))-" \
    "1)"

/* Of the carts that have one id, the one that named the event. */
#define NAMED_EVENT " AND c.last_event_id>=?n AND FIND_IN_SET('?n',c.event_hashes)"

#define IS_UNNEEDED " c.registrations<=0 AND c.keeper_event_id IS NULL"

static void start_update(Statements *statements, RemovedRegistrations removed)
{
    buffer_format(&statements->sql,
                  "UPDATE (SELECT " CART_ID
                  " cart,COUNT(*) n FROM (SELECT name,fingerprint,order_name %s) r"
                  " WHERE COALESCE(fingerprint,-1)<0 AND order_name IS NULL GROUP BY cart) l"
                  " STRAIGHT_JOIN headcount_carts c" BY_KEY " ON c.id=l.cart",
                  removed.rows);
    sql_add(&statements->sql, NAMED_EVENT, removed.event_id, carts_hash_name(removed.event_name));
}

/* Two statements, because a join's assignments are made in no certain order. */
void cart_count_lower(Statements *statements, RemovedRegistrations removed)
{
    start_update(statements, removed);
    statements_add(statements, " SET c.registrations=c.registrations-l.n");
    start_update(statements, removed);
    sql_add(&statements->sql, " SET c.forget_ms=?n WHERE" IS_UNNEEDED, removed.forget_ms);
    statements_end(statements, NULL, NULL);
}

static const char *id_of(const Write *write)
{
    return ((const CartRow *)write->row)->record.id;
}

static int compare_writes(const void *a, const void *b)
{
    const Write *first = *(const Write *const *)a;
    const Write *second = *(const Write *const *)b;
    return first->event != second->event ? COMPARE(first->event->id, second->event->id)
                                         : strcmp(id_of(first), id_of(second));
}

/* `head` ends where the list of ids begins. The writes are of one event. */
static void add_for_each(const TableWriter *writer, const char *head, List writes)
{
    const Event *event = ((const Write *)writes.items[0])->event;
    Buffer tail = {0};
    sql_add(&tail, ")" NAMED_EVENT, event->id, carts_hash_name(event->row.name));
    Bulk bulk = {writer->statements, head, buffer_text(&tail)};
    EACH (const Write, write, writes)
        sql_add_text(bulk_next(&bulk), id_of(write));
    bulk_end(&bulk);
    buffer_free(&tail);
}

/* Carts that lose equally many share a statement. The writes are of one event, sorted by id. */
static void count_off(const TableWriter *writer, List writes)
{
    List by_loss[MAX_STEPS + 1] = {0};
    int loss = 0;
    EACH (const Write, write, writes) {
        loss++;
        if (loss < MAX_STEPS && write_index + 1 < writes.count &&
            text_equals(id_of(write), id_of(writes.items[write_index + 1])))
            continue;
        list_append(&by_loss[loss], writer->arena, write);
        loss = 0;
    }
    for (loss = 1; loss <= MAX_STEPS; loss++)
        if (by_loss[loss].count)
            add_for_each(writer,
                         arena_format(writer->arena,
                                      "UPDATE headcount_carts c" BY_KEY
                                      " SET c.registrations=c.registrations-%d WHERE c.id IN (",
                                      loss),
                         by_loss[loss]);
}

/* The writes are of one event, and of one stage of its `archive`. */
static void write_for_event(const TableWriter *writer, List writes)
{
    if (((const CartRow *)((const Write *)writes.items[0])->row)->registrations)
        count_off(writer, writes);
    else
        add_for_each(
            writer, "UPDATE headcount_carts c" BY_KEY " SET c.keeper_event_id=NULL WHERE c.id IN (",
            writes);
    add_for_each(writer,
                 "DELETE c FROM headcount_carts c" BY_KEY " WHERE" IS_UNNEEDED
                 " AND c.forget_ms IS NULL AND c.id IN (",
                 writes);
}

void cart_count_write(const TableWriter *writer, List writes)
{
    list_sort(&writes, compare_writes);
    List of_event = {0};
    EACH (const Write, write, writes) {
        list_append(&of_event, writer->arena, write);
        if (write_index + 1 < writes.count &&
            ((const Write *)writes.items[write_index + 1])->event == write->event)
            continue;
        write_for_event(writer, of_event);
        of_event.count = 0;
    }
}
