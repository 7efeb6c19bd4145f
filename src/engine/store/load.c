#include "store/load.h"

#include "base/json_text.h"
#include "base/map.h"
#include "store/rows.h"
#include "store/sql/bulk.h"
#include "store/sql/lookup.h"
#include "store/sql/text.h"
#include "store/tables/tables.h"

/* The most SELECTs in one UNION. The server keeps a few kilobytes for each. */
#define MOST_SELECTS 100

#define MOST_ROW_VALUES 32

/* From this many texts, MariaDB finds their rows for two fifths less by a join than by a list. */
#define LEAST_JOINED_TEXTS 32

/* The needs of one kind. Each row of their results starts with a number that leads to a need: its
 * event's id, or else its index. */
typedef struct {
    Context *context;
    const Query *query;
    List needs;
    Map needs_by_event;
    size_t event_count;
    Value row[MOST_ROW_VALUES]; /* The last that was read, whose texts the next may share. */
} Load;

static void on_row(void *context, char **values)
{
    Load *load = context;
    const Query *query = load->query;
    const Shape *shape = query->shape;
    int64_t number = sql_number(*values++);
    Need *need = query->pick == PICK_EACH || query->pick == PICK_KEY
                     ? load->needs.items[number]
                     : *map_number_slot(&load->needs_by_event, &load->context->arena, number);
    Arena for_one_row = {0};
    Arena *arena = need->is_light ? &for_one_row : &load->context->arena;
    for (size_t i = 0; i < shape->count; i++)
        row_read_value(load->row, &shape->columns[i], values[i], arena);
    if (query->extra)
        row_read_value(load->row, query->extra, values[shape->count], arena);
    if (shape->after_reading)
        shape->after_reading(arena, load->row);
    need_deliver(load->context, need, load->row);
    if (need->is_light) {
        memset(load->row, 0, sizeof load->row);
        arena_free(&for_one_row);
    }
}

/* Returns how long the placeholder's name is. */
static size_t add_placeholder(Buffer *sql, const char *name, const Need *need)
{
    const struct {
        const char *name;
        bool is_text;
        Value value;
    } PLACEHOLDERS[] = {
        {"event", false, {need->event->id}},  {"name", true, {.text = need->event->row.name}},
        {"text", true, {.text = need->text}}, {"number", false, {need->number}},
        {"from", false, {need->from}},        {"to", false, {need->to}},
        {"limit", false, {need->limit}},
    };
    size_t i = 0;
    while (!text_starts_with(name, PLACEHOLDERS[i].name))
        REQUIRE(++i < COUNT_OF(PLACEHOLDERS));
    if (PLACEHOLDERS[i].is_text)
        sql_add_text(sql, PLACEHOLDERS[i].value.text);
    else
        buffer_add_number(sql, PLACEHOLDERS[i].value.number);
    return strlen(PLACEHOLDERS[i].name);
}

static void add_filled_in(Buffer *sql, const char *text, const Need *need)
{
    for (const char *mark; (mark = strchr(text, ':'));) {
        buffer_add_bytes(sql, text, (size_t)(mark - text));
        text = mark + 1 + add_placeholder(sql, mark + 1, need);
    }
    buffer_add(sql, text);
}

/* From the comma after the first column. */
static void add_columns(Buffer *sql, const Query *query)
{
    for (size_t i = 0; i < query->shape->count; i++)
        column_add_selected(sql, &query->shape->columns[i]);
    if (query->extra)
        column_add_selected(sql, query->extra);
}

static void add_columns_and_source(Buffer *sql, const Query *query)
{
    add_columns(sql, query);
    buffer_format(sql, " FROM %s WHERE ", query->from);
}

/* A UNION ALL gives its parts' rows as they come, so each page stays in order. */
static void load_each(Statements *statements, Load *load)
{
    Buffer select = {0};
    add_columns_and_source(&select, load->query);
    buffer_add(&select, load->query->rest);
    EACH (const Need, need, load->needs) {
        sql_add(&statements->sql,
                need_index % MOST_SELECTS ? " UNION ALL (SELECT ?i" : "(SELECT ?i",
                (int)need_index);
        add_filled_in(&statements->sql, buffer_text(&select), need);
        buffer_add_char(&statements->sql, ')');
        if ((need_index + 1) % MOST_SELECTS == 0 || need_index + 1 == load->needs.count)
            statements_end(statements, on_row, load);
    }
    buffer_free(&select);
}

static void load_by_event(Statements *statements, Load *load, Buffer *head, const char *rest)
{
    buffer_add(head, "t.event_id IN (");
    Bulk bulk = {statements, buffer_text(head), arena_format(&load->context->arena, ")%s", rest),
                 on_row, load};
    EACH (const Need, need, load->needs)
        buffer_add_number(bulk_next(&bulk), need->event->id);
    bulk_end(&bulk);
}

/* The server sorts and searches the keys, and is a third faster if they come sorted. */
static int compare_keys(const void *a, const void *b)
{
    const Need *first = *(const Need *const *)a;
    const Need *second = *(const Need *const *)b;
    if (first->event != second->event)
        return COMPARE(first->event->id, second->event->id);
    return first->text ? strcmp(first->text, second->text) : COMPARE(first->from, second->from);
}

static void load_by_key(Statements *statements, Load *load, Buffer *head, const char *rest)
{
    const char *key = arena_format(&load->context->arena, "t.%s", load->query->key);
    size_t key_count = 0;
    EACH (const Need, need, load->needs)
        key_count += load->query->pick == PICK_TEXT ? 1 : (size_t)(need->to - need->from + 1);
    Lookup lookup = {statements,
                     buffer_text(head),
                     "t.event_id",
                     key,
                     lookup_should_mix(key_count, load->event_count),
                     rest,
                     on_row,
                     load};
    list_sort(&load->needs, compare_keys);
    EACH (const Need, need, load->needs) {
        if (load->query->pick == PICK_TEXT)
            sql_add_text(lookup_next(&lookup, need->event->id), need->text);
        else
            for (int64_t number = need->from; number <= need->to; number++)
                buffer_add_number(lookup_next(&lookup, need->event->id), number);
    }
    lookup_end(&lookup);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp((*(const Need *const *)a)->text, (*(const Need *const *)b)->text);
}

/* The needs of one round have the same receiver, so the first takes every row. */
static void load_by_key_alone(Statements *statements, Load *load, const char *rest)
{
    Buffer *sql = &statements->sql;
    list_sort(&load->needs, compare_texts);
    EACH (const Need, need, load->needs) {
        if (need_index % LOOKUP_KEYS == 0) {
            buffer_add(sql, "SELECT 0");
            add_columns_and_source(sql, load->query);
            buffer_format(sql, "t.%s IN (", load->query->key);
        }
        sql_add_text(sql, need->text);
        bool is_last = (need_index + 1) % LOOKUP_KEYS == 0 || need_index + 1 == load->needs.count;
        buffer_add_char(sql, is_last ? ')' : ',');
        if (is_last) {
            buffer_add(sql, rest);
            statements_end(statements, on_row, load);
        }
    }
}

static void load_together(Statements *statements, Load *load, const char *rest)
{
    Buffer head = {0};
    buffer_add(&head, "SELECT t.event_id");
    add_columns_and_source(&head, load->query);
    (load->query->pick == PICK_EVENT ? load_by_event : load_by_key)(statements, load, &head, rest);
    buffer_free(&head);
}

/* One row of the JSON array, which is inside an SQL string. */
static void add_wanted_row(Buffer *sql, const Need *need, Buffer *scratch)
{
    buffer_clear(scratch);
    json_add_string(scratch, need->text);
    sql_add(sql, "[?n,", need->event->id);
    sql_add_escaped(sql, buffer_text(scratch));
    buffer_add_char(sql, ']');
}

static void load_by_joining(Statements *statements, Load *load, const char *rest)
{
    const Query *query = load->query;
    bool is_by_event = query->pick == PICK_TEXT;
    Buffer head = {0};
    buffer_add(&head, is_by_event ? "SELECT t.event_id" : "SELECT 0");
    add_columns(&head, query);
    buffer_add(&head, " FROM JSON_TABLE('[");
    const char *tail = arena_format(
        &load->context->arena,
        "]','$[*]' COLUMNS(wanted_event BIGINT PATH '$[0]',"
        "wanted_text VARCHAR(400) COLLATE utf8mb4_nopad_bin PATH '$[1]')) wanted "
        "STRAIGHT_JOIN %s WHERE t.%s=wanted_text%s%s",
        query->from, query->key, is_by_event ? " AND t.event_id=wanted_event" : "", rest);
    Bulk bulk = {statements, buffer_text(&head), tail, on_row, load};
    int (*compare)(const void *, const void *) = is_by_event ? compare_keys : compare_texts;
    list_sort(&load->needs, compare);
    EACH (const Need, need, load->needs)
        if (!need_index || compare(&need, &load->needs.items[need_index - 1]) != 0)
            add_wanted_row(bulk_next(&bulk), need, &load->context->scratch);
    bulk_end(&bulk);
    buffer_free(&head);
}

static void index_by_event(Load *load)
{
    EACH (Need, need, load->needs) {
        void **slot =
            map_number_slot(&load->needs_by_event, &load->context->arena, need->event->id);
        load->event_count += !*slot;
        *slot = need;
    }
}

static void load_kind(Statements *statements, Load *load)
{
    const Query *query = load->query;
    if (query->pick == PICK_EACH) {
        load_each(statements, load);
        return;
    }
    index_by_event(load);
    Buffer rest = {0};
    buffer_add_char(&rest, ' ');
    add_filled_in(&rest, query->rest ? query->rest : "", load->needs.items[0]);
    bool picks_texts = query->pick == PICK_TEXT || query->pick == PICK_KEY;
    if (picks_texts && statements->is_mariadb && load->needs.count >= LEAST_JOINED_TEXTS)
        load_by_joining(statements, load, buffer_text(&rest));
    else if (query->pick == PICK_KEY)
        load_by_key_alone(statements, load, buffer_text(&rest));
    else
        load_together(statements, load, buffer_text(&rest));
    buffer_free(&rest);
}

void load_needs(Statements *statements, Context *context)
{
    List needs[NEED_KIND_COUNT] = {0};
    EACH (Need, need, context->needs)
        list_append(&needs[need->kind], &context->arena, need);
    for (NeedKind kind = 0; kind < NEED_KIND_COUNT; kind++) {
        if (!needs[kind].count)
            continue;
        Load *load = ARENA_NEW(&context->arena, Load);
        *load = (Load){context, query_of(kind), needs[kind]};
        load_kind(statements, load);
    }
}
