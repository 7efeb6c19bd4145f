#include "reports/browse/reading.h"

#include <stdlib.h>

#include "protocol/json.h"
#include "store/sql/text.h"

typedef struct {
    Buffer *out;
    int64_t count;
} JsonRows;

typedef struct {
    Arena *arena;
    List texts;
} Texts;

void reading_free(Reading *reading)
{
    buffer_free(&reading->sql);
    arena_free(&reading->arena);
}

void reading_note_missing(Reading *reading, const char *thing, const char *name)
{
    if (reading->has_failed)
        return;
    reading->has_failed = reading->is_missing = true;
    problem_set(reading->problem, "There is no %s “%s”.", thing, name);
}

static void run(Reading *reading, ResultReader *read, void *context)
{
    reading->has_failed =
        reading->has_failed || !query_read(reading->mysql, span_of(buffer_text(&reading->sql)),
                                           read, context, reading->problem);
    buffer_clear(&reading->sql);
}

void reading_find_event(Reading *reading)
{
    sql_add(&reading->sql, "SELECT id FROM headcount_events WHERE name = ?s",
            reading->question->event);
    reading->event_id = reading_number(reading);
    if (!reading->event_id)
        reading_note_missing(reading, "event", reading->question->event);
}

static void add_object(Buffer *out, MYSQL_RES *result, MYSQL_ROW row)
{
    const MYSQL_FIELD *fields = mysql_fetch_fields(result);
    json_next(out);
    buffer_add_char(out, '{');
    for (unsigned i = 0; i < mysql_num_fields(result); i++) {
        json_key(out, fields[i].name);
        if (row[i] && IS_NUM(fields[i].type))
            buffer_add(out, row[i]);
        else
            json_add_string(out, row[i]);
    }
    buffer_add_char(out, '}');
}

static void read_objects(void *context, MYSQL_RES *result)
{
    JsonRows *rows = context;
    for (MYSQL_ROW row; (row = mysql_fetch_row(result)); rows->count++)
        add_object(rows->out, result, row);
    mysql_free_result(result);
}

int64_t reading_add_rows(Reading *reading, const char *key)
{
    JsonRows rows = {reading->out};
    json_key(reading->out, key);
    buffer_add_char(reading->out, '[');
    run(reading, read_objects, &rows);
    buffer_add_char(reading->out, ']');
    return rows.count;
}

static void read_texts(void *context, MYSQL_RES *result)
{
    Texts *texts = context;
    for (MYSQL_ROW row; (row = mysql_fetch_row(result));)
        list_append(&texts->texts, texts->arena,
                    arena_copy_text(texts->arena, row[0] ? row[0] : ""));
    mysql_free_result(result);
}

List reading_texts(Reading *reading)
{
    Texts texts = {&reading->arena};
    run(reading, read_texts, &texts);
    return texts.texts;
}

const char *reading_text(Reading *reading)
{
    List texts = reading_texts(reading);
    return texts.count ? texts.items[0] : "";
}

int64_t reading_number(Reading *reading)
{
    return strtoll(reading_text(reading), NULL, 10);
}

int64_t reading_from(const Reading *reading, int64_t fallback)
{
    int64_t from;
    return text_to_integer(reading->question->from, 0, INT64_MAX, &from) ? from : fallback;
}

TypedName reading_typed_name(Reading *reading, const char *text)
{
    Span trimmed = text_trim(span_of(text));
    const char *exact = arena_copy(&reading->arena, trimmed.bytes, trimmed.length);
    return (TypedName){exact, text_fold(&reading->arena, exact)};
}
