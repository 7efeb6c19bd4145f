#include "rules/event_settings.h"

#include "base/memory.h"

const EventSetting EVENT_SETTINGS[EVENT_SETTING_COUNT] = {
    {"capacity", FORM_LIMIT, 0},
    {"max_per_user", FORM_LIMIT, NONE, .least = 1},
    {"opens_at", FORM_TIME, NONE},
    {"closes_at", FORM_TIME, NONE},
    {"codes_expire_at", FORM_TIME, NONE},
    {"hold_seconds", FORM_NUMBER, 600, 1, MAX_SECONDS},
    {"offer_seconds", FORM_NUMBER, DAY_SECONDS, 1, MAX_SECONDS},
    {"waitlist", FORM_BOOLEAN},
    {"waitlist_order", FORM_WORD, .words = {"strict", "fill"}},
    {"codes", FORM_BOOLEAN, .is_fixed = true},
    {"case_sensitive", FORM_BOOLEAN, .is_fixed = true},
    {"recount", FORM_BOOLEAN},
    {"changes_until", FORM_TIME, NONE},
    {"promote_until", FORM_TIME, NONE},
    {"entries_until", FORM_TIME, NONE},
    {"draw", FORM_WORD, .words = {"auto", "manual"}},
    {"seats", FORM_BOOLEAN, .is_fixed = true},
    {"no_lone_seats", FORM_BOOLEAN},
    {"min_options", FORM_NUMBER, 0, 0, MAX_REQUEST_OPTIONS},
};

const EventSetting OPTION_SETTINGS[OPTION_SETTING_COUNT] = {
    {"capacity", FORM_LIMIT, NONE},      {"reserved", FORM_NUMBER, 0, 0, MAX_CAPACITY},
    {"reserved_until", FORM_TIME, NONE}, {"opens_at", FORM_TIME, NONE},
    {"closes_at", FORM_TIME, NONE},      {"max_per_user", FORM_LIMIT, NONE, .least = 1},
};

_Static_assert(sizeof(EventSettings) == EVENT_SETTING_COUNT * sizeof(int64_t) &&
                   sizeof(OptionSettings) == OPTION_SETTING_COUNT * sizeof(int64_t),
               "every setting is in its table");

void settings_initialise(int64_t *values, const EventSetting *table, int count)
{
    for (int i = 0; i < count; i++)
        values[i] = table[i].initial;
}

void settings_merge(int64_t *values, const int64_t *stated, int count)
{
    for (int i = 0; i < count; i++)
        if (stated[i] != UNSTATED)
            values[i] = stated[i];
}

int64_t option_unused_reserve(const OptionSettings *settings, int64_t taken, int64_t now_ms)
{
    if (time_has_come(settings->reserved_until_ms, now_ms))
        return 0;
    int64_t reserved = settings->capacity == NONE ? settings->reserved
                                                  : MIN_OF(settings->reserved, settings->capacity);
    return MAX_OF(reserved - taken, 0);
}
