#include "store/event_row.h"

#include "store/sql/insert.h"
#include "store/sql/text.h"

static const struct {
    const char *column;
    size_t offset;
} COUNTS[] = {
    {"confirmed", offsetof(Counts, tally.confirmed)},
    {"held", offsetof(Counts, tally.held)},
    {"waiting", offsetof(Counts, waiting)},
    {"option_count", offsetof(Counts, option_count)},
    {"version", offsetof(Counts, version)},
    {"last_seq", offsetof(Counts, last_seq)},
    {"last_notice", offsetof(Counts, last_notice)},
    {"last_code", offsetof(Counts, last_code)},
    {"codes_used_to", offsetof(Counts, codes_used_to)},
    {"records_made", offsetof(Counts, records_made)},
    {"next_timer_ms", offsetof(Counts, next_timer_ms)},
    {"due_ms", offsetof(Counts, due_ms)},
};

_Static_assert(sizeof(Counts) == COUNT_OF(COUNTS) * sizeof(int64_t), "every count is in the table");

/* After name, id and queue, an event's row is numbers: its terms, then its counts. */
#define FIRST_NUMBER 3
#define NUMBER_COUNT (TERM_COUNT + COUNT_OF(COUNTS))

_Static_assert(FIRST_NUMBER + NUMBER_COUNT <= MOST_CELLS, "the row fits into its cells");

static const char *number_column(size_t index)
{
    return index < TERM_COUNT ? TERMS[index].column : COUNTS[index - TERM_COUNT].column;
}

static int64_t *number_in(const Terms *terms, const Counts *counts, size_t index)
{
    if (index < TERM_COUNT)
        return (int64_t *)&terms->values[index];
    return (int64_t *)((const char *)counts + COUNTS[index - TERM_COUNT].offset);
}

void event_row_add_columns(Buffer *sql)
{
    buffer_add(sql, "name,id,queue");
    for (size_t i = 0; i < NUMBER_COUNT; i++) {
        buffer_add_char(sql, ',');
        buffer_add(sql, number_column(i));
    }
}

void event_row_read(Batch *batch, char **row)
{
    Arena *arena = &batch->arena;
    Event *event = batch_event(batch, arena_copy_text(arena, row[0]));
    event->presence = EVENT_PRESENT;
    event->id = sql_number(row[1]);
    *map_slot(&batch->events_by_id, arena, arena_copy_text(arena, row[1])) = event;
    event->queue = arena_copy_text(arena, row[2]);
    for (size_t i = 0; i < NUMBER_COUNT; i++)
        *number_in(&event->terms, &event->counts, i) = sql_number(row[FIRST_NUMBER + i]);
    event->stored_terms = event->terms;
    event->stored_counts = event->counts;
}

static void add_row(Insert *insert, const Event *event)
{
    Cell cells[MOST_CELLS] = {TEXT("name", event->name), NUMBER("id", event->id),
                              TEXT("queue", event->queue)};
    for (size_t i = 0; i < NUMBER_COUNT; i++) {
        int64_t number = *number_in(&event->terms, &event->counts, i);
        int64_t stored = *number_in(&event->stored_terms, &event->stored_counts, i);
        cells[FIRST_NUMBER + i] = event->is_new ? NUMBER(number_column(i), number)
                                                : NUMBER_UNLESS(number_column(i), number, stored);
    }
    insert_cells(insert, cells, FIRST_NUMBER + NUMBER_COUNT);
}

void event_row_write_all(Statements *statements, Arena *arena, List events)
{
    Insert insert = {statements, arena, "headcount_events", .kept_cells = 2};
    EACH (Event, event, events) {
        event->counts.version++;
        add_row(&insert, event);
    }
    insert_end(&insert);
}
