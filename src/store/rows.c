#include "store/rows.h"

#include "protocol/render.h"
#include "rules/recount.h"
#include "store/sql/text.h"

static const char *keep(Event *event, const char *text)
{
    return arena_copy_text(&event->batch->arena, text);
}

static OptionSet *read_option_set(Event *event, const char *json)
{
    OptionSet *options = event_known_option_set(event, json);
    if (options)
        return options;
    return event_option_set(event, keep(event, json), recall_options(&event->batch->arena, json));
}

static Name *read_name(Event *event, const char *text)
{
    Name *name = event_name(event, keep(event, text));
    event->batch->assumed_wrongly |= name->assumed_new;
    return name;
}

Registration *rows_read_registration(Event *event, char **row)
{
    Arena *arena = &event->batch->arena;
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
    Arena *arena = &event->batch->arena;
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
    Listed *listed = ARENA_NEW(&event->batch->arena, Listed);
    *listed = (Listed){sql_number(row[1]), keep(event, row[2])};
    list_append(&user->oldest, &event->batch->arena, listed);
    return user;
}

void rows_read_recount(Event *event, char **row)
{
    recount_add(event, (State)sql_number(row[0]), read_option_set(event, row[1]),
                sql_number(row[2]), sql_number(row[3]), sql_number(row[4]));
}
