#include "follower.h"

#include "rules/orders/orders.h"
#include "rules/overlap.h"
#include "rules/places/registrations.h"
#include "store/rows.h"
#include "store/tables/tables.h"

static bool have_same_key(const Write *a, const Write *b)
{
    const Table *table = table_of(a->table);
    if (a->table != b->table || a->event->id != b->event->id)
        return false;
    if (a->table == TABLE_REGISTRATIONS &&
        !strcmp(((const RegistrationRow *)a->row)->name, ((const RegistrationRow *)b->row)->name))
        return true;
    EACH_COLUMN (column, table->shape, first_columns(table->key_count))
        if (!rows_agree(a->row, b->row, column))
            return false;
    return true;
}

/* On a real server, the earlier batch might then wait for this one, which waits for it. */
static bool writes_row_of_earlier(const Batch *batch)
{
    for (const Batch *earlier = batch->earlier; earlier; earlier = earlier->earlier)
        EACH (const Write, write, batch->context.writes)
            EACH (const Write, other, earlier->context.writes)
                if (overlap_is_early_table(write->table) && have_same_key(write, other))
                    return true;
    return false;
}

const char *follower_work_early(const MemoryStore *store, Batch *batch)
{
    Context *context = &batch->context;
    if (batch->stage == BATCH_DONE || (context->needs.count && !overlap_may_load(batch)))
        return NULL;
    memory_store_answer_needs(store, context);
    if (batch_advance(batch) == NEEDS_ROWS || !overlap_may_write(batch))
        return NULL;
    memory_store_answer_needs(store, context);
    needs_end_round(context);
    return writes_row_of_earlier(batch) ? "an early write meets an earlier batch's" : NULL;
}

static bool is_current(const MemoryStore *store, const Event *event)
{
    EACH (const StoredEvent, stored, store->events) {
        const EventRow *row = stored_event_row(stored);
        if (row && strcmp(row->name, event->row.name) == 0)
            return overlap_is_current(event, stored->id, row->version);
    }
    return !event->id;
}

bool follower_has_order(const Batch *batch)
{
    EACH (const Order, order, orders_all(&batch->context))
        if (need_is_loaded(order->need))
            return true;
    return false;
}

bool follower_lock(const MemoryStore *store, Batch *batch)
{
    EACH (const Event, event, batch->events)
        if (!is_current(store, event))
            return false;
    while (batch->stage != BATCH_DONE) {
        memory_store_answer_needs(store, &batch->context);
        batch_advance(batch);
    }
    return true;
}
