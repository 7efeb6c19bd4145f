#include "rules/state.h"

static const EventRow BLANK_ROW = {
    .queue = "",
    .next_timer_ms = NONE,
    .next_code_timer_ms = NONE,
    .due_ms = NONE,
    .old_ids_until_ms = NONE,
};

void event_init(Event *event, Arena *arena, const char *name)
{
    *event = (Event){.arena = arena,
                     .row = BLANK_ROW,
                     .stored = &BLANK_ROW,
                     .served_change = NONE,
                     .earliest_push_ms = INT64_MAX};
    event->row.name = name;
    settings_initialise(event->row.settings.values, EVENT_SETTINGS, EVENT_SETTING_COUNT);
}

void event_load(Event *event, int64_t id, const EventRow *row)
{
    event->presence = EVENT_PRESENT;
    event->id = id;
    event->row = *row;
    event->stored = ARENA_CLONE(event->arena, *row);
}
