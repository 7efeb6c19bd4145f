#include "store/rows.h"

#include "protocol/render.h"
#include "rules/recount.h"
#include "store/sql.h"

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
#define NUMBER_COUNT (TERM_COUNT + COUNT_OF(COUNTS))

static const char *number_column(size_t index)
{
    return index < TERM_COUNT ? TERMS[index].column : COUNTS[index - TERM_COUNT].column;
}

static size_t number_offset(size_t index)
{
    return index < TERM_COUNT ? offsetof(Event, terms) + index * sizeof(int64_t)
                              : offsetof(Event, counts) + COUNTS[index - TERM_COUNT].offset;
}

void rows_add_event_columns(Buffer *sql)
{
    buffer_add(sql, "name,id,queue");
    for (size_t i = 0; i < NUMBER_COUNT; i++) {
        buffer_add_char(sql, ',');
        buffer_add(sql, number_column(i));
    }
}

void rows_add_event_values(Buffer *sql, const Event *event)
{
    sql_add(sql, "?s,?n,?s", event->name, event->id, event->queue);
    for (size_t i = 0; i < NUMBER_COUNT; i++)
        sql_add(sql, ",?o", *(const int64_t *)((const char *)event + number_offset(i)));
}

void rows_add_event_updates(Buffer *sql)
{
    buffer_add(sql, "queue=VALUES(queue)");
    for (size_t i = 0; i < NUMBER_COUNT; i++)
        buffer_format(sql, ",%s=VALUES(%s)", number_column(i), number_column(i));
}

static const char *keep(Event *event, const char *text)
{
    return arena_copy_text(&event->book->arena, text);
}

void rows_read_event(Book *book, char **row)
{
    Event *event = book_event(book, arena_copy_text(&book->arena, row[0]));
    event->presence = EVENT_PRESENT;
    event->id = sql_number(row[1]);
    *map_slot(&book->events_by_id, &book->arena, keep(event, row[1])) = event;
    event->queue = keep(event, row[2]);
    for (size_t i = 0; i < NUMBER_COUNT; i++)
        *(int64_t *)((char *)event + number_offset(i)) = sql_number(row[3 + i]);
    event->stored_terms = event->terms;
    event->stored_counts = event->counts;
}

static OptionSet *read_option_set(Event *event, const char *json)
{
    OptionSet *options = event_known_option_set(event, json);
    if (options)
        return options;
    return event_option_set(event, keep(event, json), recall_options(&event->book->arena, json));
}

static Name *read_name(Event *event, const char *text)
{
    Name *name = event_name(event, keep(event, text));
    event->book->assumed_wrongly |= name->assumed_new;
    return name;
}

Registration *rows_read_registration(Event *event, char **row)
{
    Arena *arena = &event->book->arena;
    Name *name = read_name(event, row[1]);
    if (name->registration)
        return name->registration;

    User *user = row[6] ? event_user(event, keep(event, row[6])) : NULL;
    Registration *registration = name->registration = ARENA_NEW(arena, Registration);
    *registration = (Registration){
        .event = event,
        .seq = sql_number(row[0]),
        .name = name->text,
        .fingerprint = sql_number(row[2]),
        .state = (State)sql_number(row[3]),
        .quantity = sql_number(row[4]),
        .created_ms = sql_number(row[5]),
        .user = user,
        .user_spelling = row[7] || !user ? keep(event, row[7]) : user->key,
        .options = read_option_set(event, row[8]),
        .data = keep(event, row[9]),
        .is_hold = sql_number(row[10]),
        .expires_ms = sql_number(row[11]),
        .stored_codes = keep(event, row[12]),
    };
    registration->stored_state = registration->state;
    registration->stored_expires_ms = registration->expires_ms;
    if (user)
        list_append(&user->registrations, arena, registration);
    return registration;
}

void rows_read_record(Event *event, char **row)
{
    Arena *arena = &event->book->arena;
    Name *name = read_name(event, row[0]);
    name->record = ARENA_NEW(arena, Record);
    *name->record = (Record){.id = name->text,
                             .fingerprint = sql_number(row[1]),
                             .reply = recall_outcome(arena, row[3], sql_number(row[2]))};
}

Code *rows_read_code(Event *event, char **row)
{
    Code *code = event_stored_code(event, sql_number(row[0]));
    if (code->state != CODE_MISSING)
        return code;
    code->key = keep(event, row[1]);
    code->spelling = keep(event, row[2]);
    code->state = (CodeState)sql_number(row[3]);
    code->registration_seq = sql_number(row[4]);
    code->redeemed_ms = sql_number(row[5]);
    code->registration = keep(event, row[6]);
    event_code_key(event, code->key)->code = code;
    return code;
}

void rows_read_option(Event *event, char **row)
{
    Option *option = event_option(event, keep(event, row[0]));
    option->exists = true;
    option->capacity = sql_number(row[1]);
    option->tally = (Tally){sql_number(row[2]), sql_number(row[3])};
}

void rows_read_lane(Event *event, char **row)
{
    Lane *lane = event_lane(event, read_option_set(event, row[1]), sql_number(row[2]));
    lane->number = sql_number(row[0]);
    lane->head_seq = lane->stored_head_seq = sql_number(row[3]);
    lane->stored_complete = false;
}

void rows_read_user_total(Event *event, char **row)
{
    User *user = event_user(event, keep(event, row[0]));
    user->stored_places = sql_number(row[1]);
    user->stored_rows = sql_number(row[2]);
}

User *rows_read_user_oldest(Event *event, char **row)
{
    User *user = event_user(event, keep(event, row[0]));
    Listed *listed = ARENA_NEW(&event->book->arena, Listed);
    *listed = (Listed){sql_number(row[1]), keep(event, row[2])};
    list_append(&user->oldest, &event->book->arena, listed);
    return user;
}

void rows_read_recount(Event *event, char **row)
{
    recount_add(event, (State)sql_number(row[0]), read_option_set(event, row[1]),
                sql_number(row[2]), sql_number(row[3]), sql_number(row[4]));
}
