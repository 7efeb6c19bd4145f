#include "memory_store.h"

#include <inttypes.h>

#include "rules/ids/carts.h"
#include "store/rows.h"
#include "store/tables/tables.h"

static int compare_keys(const Table *table, const void *a, const void *b)
{
    EACH_COLUMN (column, table->shape, first_columns(table->key_count)) {
        Value first = row_value(a, column), second = row_value(b, column);
        int order = column->type == TEXT ? strcmp(first.text, second.text)
                                         : COMPARE(first.number, second.number);
        if (order)
            return order;
    }
    return 0;
}

static uint32_t position_of(List rows, TableId table, const void *like)
{
    uint32_t low = 0, high = rows.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (compare_keys(table_of(table), rows.items[middle], like) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const void *stored_event_find(const StoredEvent *event, TableId table, const void *like)
{
    List rows = event->tables[table];
    uint32_t position = position_of(rows, table, like);
    bool is_there =
        position < rows.count && !compare_keys(table_of(table), rows.items[position], like);
    return is_there ? rows.items[position] : NULL;
}

/* Only what a database would keep. */
static void *copy_of(Arena *arena, const Shape *shape, const void *row)
{
    const size_t other_members_bytes = 96;
    char *copy = arena_alloc(arena, shape->count * sizeof(Value) + other_members_bytes);
    EACH_COLUMN (column, shape, first_columns(shape->count)) {
        if (column->type == TEXT)
            *(const char **)(copy + column->offset) =
                arena_copy_text(arena, row_value(row, column).text);
        else
            memcpy(copy + column->offset, (const char *)row + column->offset, sizeof(int64_t));
    }
    if (shape->after_reading)
        shape->after_reading(arena, copy);
    return copy;
}

static void insert(MemoryStore *store, StoredEvent *event, TableId table, const void *row)
{
    List *rows = &event->tables[table];
    REQUIRE(!stored_event_find(event, table, row));
    uint32_t position = position_of(*rows, table, row);
    list_append(rows, &store->arena, NULL);
    memmove(&rows->items[position + 1], &rows->items[position],
            (rows->count - 1 - position) * sizeof(void *));
    rows->items[position] = copy_of(&store->arena, table_of(table)->shape, row);
}

static void remove_row(StoredEvent *event, TableId table, const void *row, const void *expected)
{
    List *rows = &event->tables[table];
    const Shape *shape = table_of(table)->shape;
    const void *stored = stored_event_find(event, table, row);
    REQUIRE(stored);
    EACH_COLUMN (column, shape, expected ? first_columns(shape->count) : 0)
        REQUIRE(rows_agree(stored, expected, column));
    uint32_t position = position_of(*rows, table, row);
    memmove(&rows->items[position], &rows->items[position + 1],
            (--rows->count - position) * sizeof(void *));
}

/* A cart is stored under the newest of its events. */
static void count_off_cart(MemoryStore *store, const Write *write)
{
    const char *hash =
        arena_format(&store->arena, "%" PRId64, carts_hash_name(write->event->row.name));
    int found = 0;
    EACH (StoredEvent, event, store->events) {
        CartRow *cart = (CartRow *)stored_event_find(event, TABLE_CARTS, write->row);
        if (!cart || event->id < write->event->id || !strstr(cart->event_hashes, hash))
            continue;
        found++;
        int64_t lost = ((const CartRow *)write->row)->registrations;
        REQUIRE(lost ? cart->registrations > 0 : cart->keeper_event_id == write->event->id);
        cart->registrations -= lost;
        cart->keeper_event_id = lost ? cart->keeper_event_id : 0;
        if (!cart->registrations && !cart->keeper_event_id)
            remove_row(event, TABLE_CARTS, cart, NULL);
    }
    REQUIRE(found == 1);
}

static void note_removal(StoredEvent *event, const RegistrationRow *row)
{
    REQUIRE(row);
    if (row->state == STATE_CONFIRMED) {
        event->removed_sales += row->quantity;
        event->removed_redeemed += MIN_OF(row->redeemed, row->quantity);
    }
}

static void make_write(MemoryStore *store, const Write *write)
{
    StoredEvent *event = table_of(write->table)->has_no_event
                             ? &store->no_event
                             : store->events.items[write->event->id - 1];
    REQUIRE(write->kind != WRITE_MEND);
    if (write->kind == WRITE_CLEAR) {
        event->tables[write->table].count = 0;
        return;
    }
    if (write->table == TABLE_CARTS && write->kind == WRITE_UPDATE) {
        count_off_cart(store, write);
        return;
    }
    if (write->table == TABLE_REGISTRATIONS && write->kind == WRITE_DELETE)
        note_removal(event, stored_event_find(event, write->table, write->row));
    bool overwrites =
        table_of(write->table)->overwrites && stored_event_find(event, write->table, write->row);
    if (write->kind != WRITE_INSERT || overwrites)
        remove_row(event, write->table, write->row, write->stored);
    if (write->kind != WRITE_DELETE)
        insert(store, event, write->table, write->row);
}

void memory_store_answer_needs(const MemoryStore *store, Context *context)
{
    for (NeedKind kind = 0; kind < NEED_KIND_COUNT; kind++)
        EACH (Need, need, context->needs)
            if (need->kind == kind)
                memory_store_answer(store, context, need);
}

void memory_store_load_events(const MemoryStore *store, Batch *batch)
{
    EACH (const StoredEvent, stored, store->events) {
        const EventRow *row = stored_event_row(stored);
        Event *event = row ? map_get(&batch->events_by_name, row->name) : NULL;
        if (event && event->presence == EVENT_ABSENT)
            event_load(event, stored->id, row);
    }
}

void memory_store_decide(MemoryStore *store, Batch *batch)
{
    memory_store_load_events(store, batch);
    while (batch_advance(batch) == NEEDS_ROWS)
        memory_store_answer_needs(store, &batch->context);
}

static bool breaks_unique_key(const MemoryStore *store, const Write *write)
{
    if (write->table == TABLE_ORDER_RECORDS)
        return stored_event_find(&store->no_event, write->table, write->row);
    if (write->kind != WRITE_INSERT || !write->event->id)
        return false;
    const StoredEvent *event = store->events.items[write->event->id - 1];
    if (write->table == TABLE_REGISTRATIONS)
        EACH (const RegistrationRow, row, event->tables[TABLE_REGISTRATIONS])
            if (strcmp(row->name, ((const RegistrationRow *)write->row)->name) == 0)
                return true;
    return write->table == TABLE_RECORDS && stored_event_find(event, TABLE_RECORDS, write->row);
}

static void give_ids(MemoryStore *store, const Batch *batch)
{
    EACH (Event, event, batch->events) {
        if (event->presence != EVENT_PRESENT || event->id)
            continue;
        StoredEvent *stored = ARENA_NEW(&store->arena, StoredEvent);
        list_append(&store->events, &store->arena, stored);
        event->id = stored->id = store->events.count;
        insert(store, stored, TABLE_EVENTS, &event->row);
    }
}

bool memory_store_commit(MemoryStore *store, Batch *batch)
{
    Context *context = &batch->context;
    memory_store_answer_needs(store, context);
    EACH (const Write, write, context->writes)
        context->assumed_wrongly |= breaks_unique_key(store, write);
    if (context->assumed_wrongly)
        return false;
    give_ids(store, batch);
    EACH (Write, write, context->writes)
        if (table_of(write->table)->before_writing)
            write->row = table_of(write->table)->before_writing(context, write);
    for (WriteKind kind = 0; kind < WRITE_KIND_COUNT; kind++)
        EACH (const Write, write, context->writes)
            if (write->kind == kind)
                make_write(store, write);
    return true;
}

void memory_store_purge(MemoryStore *store)
{
    EACH (StoredEvent, event, store->events) {
        if (stored_event_row(event))
            continue;
        EACH (const RegistrationRow, row, event->tables[TABLE_REGISTRATIONS])
            if (registration_is_record(row))
                insert(store, event, TABLE_RECORDS, &(RecordRow){row->name, row->fingerprint});
        for (TableId table = 0; table < TABLE_COUNT; table++)
            if (table != TABLE_RECORDS && table != TABLE_CARTS && table != TABLE_DELETED_EVENTS)
                event->tables[table].count = 0;
    }
}
