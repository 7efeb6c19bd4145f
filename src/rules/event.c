#include "rules/event.h"

#include <string.h>

#include "rules/batch.h"

static Arena *arena_of(Event *event)
{
    return &event->batch->arena;
}

Name *event_name(Event *event, const char *text)
{
    Name **slot = (Name **)map_slot(&event->names, arena_of(event), text);
    if (!*slot) {
        *slot = ARENA_NEW(arena_of(event), Name);
        (*slot)->text = text;
    }
    return *slot;
}

User *event_user(Event *event, const char *key)
{
    User **slot = (User **)map_slot(&event->users, arena_of(event), key);
    if (!*slot) {
        *slot = ARENA_NEW(arena_of(event), User);
        (*slot)->key = key;
    }
    return *slot;
}

Option *event_option(Event *event, const char *name)
{
    Option **slot = (Option **)map_slot(&event->options_by_name, arena_of(event), name);
    if (!*slot) {
        *slot = ARENA_NEW(arena_of(event), Option);
        **slot = (Option){.name = name, .capacity = NONE};
        list_append(&event->options, arena_of(event), *slot);
    }
    return *slot;
}

OptionSet *event_known_option_set(const Event *event, const char *json)
{
    return json ? map_get(&event->option_sets, json) : event->no_options;
}

OptionSet *event_option_set(Event *event, const char *json, List names)
{
    OptionSet **slot = json ? (OptionSet **)map_slot(&event->option_sets, arena_of(event), json)
                            : &event->no_options;
    if (!*slot) {
        *slot = ARENA_NEW(arena_of(event), OptionSet);
        (*slot)->json = json;
        EACH (const char, name, names)
            list_append(&(*slot)->options, arena_of(event), event_option(event, name));
    }
    return *slot;
}

/* For a key that was just written to the batch's scratch buffer. */
static void **scratch_slot(Event *event, Map *map)
{
    Buffer *key = &event->batch->scratch;
    return map_slot(map, arena_of(event), arena_copy(arena_of(event), key->bytes, key->length));
}

static void start_key(Event *event, int64_t number)
{
    buffer_clear(&event->batch->scratch);
    buffer_add_number(&event->batch->scratch, number);
}

Lane *event_lane(Event *event, OptionSet *options, int64_t quantity)
{
    start_key(event, quantity);
    buffer_add_char(&event->batch->scratch, ' ');
    buffer_add_number(&event->batch->scratch, (intptr_t)options);
    Lane **slot = (Lane **)scratch_slot(event, &event->waitlist.lanes_by_ask);
    if (!*slot) {
        *slot = ARENA_NEW(arena_of(event), Lane);
        **slot = (Lane){.options = options,
                        .quantity = quantity,
                        .head_seq = NONE,
                        .stored_head_seq = NONE,
                        .counted_head_seq = NONE,
                        .stored_complete = true};
        list_append(&event->waitlist.lanes, arena_of(event), *slot);
    }
    return *slot;
}

CodeKey *event_code_key(Event *event, const char *key)
{
    CodeKey **slot = (CodeKey **)map_slot(&event->pool.by_key, arena_of(event), key);
    if (!*slot) {
        *slot = ARENA_NEW(arena_of(event), CodeKey);
        (*slot)->key = key;
    }
    return *slot;
}

Code *event_stored_code(Event *event, int64_t ordinal)
{
    start_key(event, ordinal);
    Code **slot = (Code **)scratch_slot(event, &event->pool.by_ordinal);
    if (!*slot) {
        *slot = ARENA_NEW(arena_of(event), Code);
        (*slot)->ordinal = ordinal;
    }
    return *slot;
}

const char *event_key(const Event *event, Spelled text)
{
    return event->terms.case_sensitive ? text.spelling : text.folded;
}

static bool is_loaded(const Event *event, Fetch fetch)
{
    return !event->id || (fetch && fetch <= event->batch->round);
}

bool event_want_more(Event *event, Fetch *fetch)
{
    Batch *batch = event->batch;
    if (*fetch > batch->round)
        return false;
    *fetch = batch->round + 1;
    batch->wants_rows = true;
    return true;
}

bool event_has(Event *event, Fetch *fetch, bool *want)
{
    if (is_loaded(event, *fetch))
        return true;
    event_want_more(event, fetch);
    *want = true;
    return false;
}

bool event_has_item(Event *event, Fetch *fetch, List *wanted, const void *item)
{
    if (is_loaded(event, *fetch))
        return true;
    if (event_want_more(event, fetch))
        list_append(wanted, arena_of(event), item);
    return false;
}

bool event_is_unfinished(const Event *event)
{
    if (event->presence != EVENT_PRESENT)
        return false;
    int64_t next_timer_ms = event->counts.next_timer_ms;
    return (next_timer_ms != NONE && next_timer_ms <= event->batch->now_ms) ||
           (event->counts.waiting > 0 && !event->waitlist.served);
}

static bool has_changed_lane(const Event *event)
{
    EACH (const Lane, lane, event->waitlist.lanes)
        if (lane->head_seq != lane->stored_head_seq)
            return true;
    return false;
}

/* A new row of any kind raises one of the counts. */
bool event_is_changed(const Event *event)
{
    return event->presence == EVENT_PRESENT &&
           (memcmp(&event->counts, &event->stored_counts, sizeof(Counts)) != 0 ||
            memcmp(&event->terms, &event->stored_terms, sizeof(Terms)) != 0 ||
            event->changed_registrations.count || event->expiry.timers.count ||
            event->recount.differences.count || has_changed_lane(event));
}
