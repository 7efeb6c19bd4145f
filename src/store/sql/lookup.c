#include "store/sql/lookup.h"

#include "store/sql/text.h"

/* The server tests every row that it finds against each event's part of the condition. */
#define MOST_EVENTS 32

Buffer *lookup_next(Lookup *lookup, int64_t event_id)
{
    Buffer *sql = &lookup->statements->sql;
    bool is_new_event = event_id != lookup->event_id;
    if (lookup->key_count == LOOKUP_KEYS || (is_new_event && lookup->event_count == MOST_EVENTS))
        lookup_end(lookup);

    if (lookup->key_count && !is_new_event) {
        buffer_add_char(sql, ',');
    } else {
        buffer_add(sql, lookup->key_count ? "))" : lookup->head);
        buffer_add(sql, lookup->key_count ? " OR (" : "((");
        sql_add(sql, lookup->condition, event_id);
        buffer_add(sql, " IN (");
        lookup->event_id = event_id;
        lookup->event_count++;
    }
    lookup->key_count++;
    return sql;
}

void lookup_end(Lookup *lookup)
{
    if (!lookup->key_count)
        return;
    buffer_add(&lookup->statements->sql, ")))");
    buffer_add(&lookup->statements->sql, lookup->tail);
    statements_end(lookup->statements, lookup->on_row, lookup->context);
    lookup->event_count = lookup->key_count = 0;
}
