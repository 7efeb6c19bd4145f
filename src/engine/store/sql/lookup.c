#include "store/sql/lookup.h"

#include "store/sql/text.h"

/* From this many keys, an event is worth a statement of its own. */
#define MANY_KEYS 32

/* MariaDB turns a list of 1,000 values into a join, which may lock rows that it does not pick. */
#define MOST_MIXED_KEYS 333

bool lookup_should_mix(size_t key_count, size_t event_count)
{
    return event_count > 1 && key_count < MANY_KEYS * event_count;
}

static bool has_rows_of_values(const Lookup *lookup)
{
    return lookup->mixes_events || strchr(lookup->key, ',');
}

static void start_statement(Lookup *lookup, int64_t event_id)
{
    Buffer *sql = &lookup->statements->sql;
    buffer_add(sql, lookup->head);
    if (has_rows_of_values(lookup)) {
        buffer_format(sql, "(%s,%s) IN (", lookup->event_column, lookup->key);
        lookup->list_start = sql->length;
        return;
    }
    buffer_add(sql, lookup->event_column);
    sql_add(sql, "=?n", event_id);
    buffer_format(sql, " AND %s IN (", lookup->key);
}

Buffer *lookup_next(Lookup *lookup, int64_t event_id)
{
    Buffer *sql = &lookup->statements->sql;
    bool has_rows = has_rows_of_values(lookup);
    if (has_rows ? lookup->key_count == MOST_MIXED_KEYS
                 : lookup->key_count == LOOKUP_KEYS || event_id != lookup->event_id)
        lookup_end(lookup);
    if (lookup->key_count++)
        buffer_add(sql, has_rows ? ")," : ",");
    else
        start_statement(lookup, event_id);
    if (has_rows)
        sql_add(sql, "(?n,", event_id);
    lookup->event_id = event_id;
    return sql;
}

/* Given a list of one row of values, MariaDB's UPDATE reads the whole table. */
static void repeat_lone_row(const Lookup *lookup)
{
    Buffer *sql = &lookup->statements->sql;
    Buffer row = {0};
    buffer_add_bytes(&row, sql->bytes + lookup->list_start, sql->length - lookup->list_start);
    buffer_add(sql, "),");
    buffer_add(sql, buffer_text(&row));
    buffer_free(&row);
}

void lookup_end(Lookup *lookup)
{
    if (!lookup->key_count)
        return;
    if (lookup->key_count == 1 && has_rows_of_values(lookup))
        repeat_lone_row(lookup);
    buffer_add(&lookup->statements->sql, has_rows_of_values(lookup) ? "))" : ")");
    if (lookup->tail)
        buffer_add(&lookup->statements->sql, lookup->tail);
    statements_end(lookup->statements, lookup->on_row, lookup->context);
    lookup->key_count = 0;
}
