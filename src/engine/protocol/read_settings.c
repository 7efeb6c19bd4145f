#include "protocol/read_settings.h"

#include "protocol/value.h"

int find_setting(const EventSetting *table, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (strcmp(table[i].name, name) == 0)
            return i;
    return -1;
}

void unstate_settings(int64_t *values, int count)
{
    for (int i = 0; i < count; i++)
        values[i] = UNSTATED;
}

static const char *read_time(Arena *arena, const cJSON *json, int64_t *time_ms)
{
    *time_ms = NONE;
    const char *cause = value_is_word(json, "never") ? NULL : value_time(json, time_ms);
    return cause ? arena_format(arena, "%s; \"never\" unsets it", cause) : NULL;
}

static const char *read_word(Arena *arena, const cJSON *json, const char *const words[2],
                             int64_t *index)
{
    *index = value_is_word(json, words[1]);
    if (*index || value_is_word(json, words[0]))
        return NULL;
    return arena_format(arena, "must be \"%s\" or \"%s\"", words[0], words[1]);
}

const char *read_setting(Arena *arena, const cJSON *json, const EventSetting *setting,
                         int64_t *value)
{
    switch (setting->form) {
    case FORM_LIMIT:
        return value_limit(arena, json, setting->least, value);
    case FORM_NUMBER:
        return value_integer(arena, json, setting->least, setting->most, value);
    case FORM_TIME:
        return read_time(arena, json, value);
    case FORM_WORD:
        return read_word(arena, json, setting->words, value);
    default: {
        bool is_true;
        const char *cause = value_boolean(json, &is_true);
        *value = is_true;
        return cause;
    }
    }
}

static const char *read_option_setting(Arena *arena, const cJSON *json, OptionSettings *settings)
{
    int index = find_setting(OPTION_SETTINGS, OPTION_SETTING_COUNT, json->string);
    if (index < 0)
        return "is not a setting of an option";
    if (settings->values[index] != UNSTATED)
        return "is repeated";
    return read_setting(arena, json, &OPTION_SETTINGS[index], &settings->values[index]);
}

static const char *read_option(Arena *arena, const cJSON *json, OptionSettings *settings)
{
    unstate_settings(settings->values, OPTION_SETTING_COUNT);
    if (!value_is_object(json))
        return value_limit(arena, json, 0, &settings->capacity);
    const cJSON *member;
    cJSON_ArrayForEach (member, json) {
        const char *cause =
            cJSON_IsNull(member) ? NULL : read_option_setting(arena, member, settings);
        if (cause)
            return arena_format(arena, "%.*s %s", MAX_NAME_BYTES, member->string, cause);
    }
    return NULL;
}

static const char *read_option_change(Arena *arena, const cJSON *member, List *changes)
{
    const char *cause = value_check_name(span_of(member->string));
    if (cause)
        return arena_format(arena, "has a name that %s", cause);
    OptionChange *change = ARENA_NEW(arena, OptionChange);
    change->name = arena_copy_text(arena, member->string);
    list_append(changes, arena, change);
    cause = read_option(arena, member, &change->settings);
    return cause ? arena_format(arena, "\"%s\" %s", change->name, cause) : NULL;
}

static int compare_changes(const void *a, const void *b)
{
    return strcmp((*(const OptionChange *const *)a)->name, (*(const OptionChange *const *)b)->name);
}

const char *read_option_changes(Arena *arena, const cJSON *json, List *changes)
{
    if (!value_is_object(json))
        return "must be an object of names and capacities";
    if (cJSON_GetArraySize(json) > MAX_EVENT_OPTIONS)
        return "has more than 1000 names";
    const cJSON *member;
    cJSON_ArrayForEach (member, json) {
        const char *cause =
            cJSON_IsNull(member) ? NULL : read_option_change(arena, member, changes);
        if (cause)
            return cause;
    }
    list_sort(changes, compare_changes);
    for (uint32_t i = 1; i < changes->count; i++)
        if (compare_changes(&changes->items[i - 1], &changes->items[i]) == 0)
            return "has a repeated name";
    return NULL;
}
