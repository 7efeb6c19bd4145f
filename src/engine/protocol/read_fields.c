#include "protocol/read_fields.h"

#include <inttypes.h>

#include "protocol/read_settings.h"
#include "protocol/value.h"
#include "rules/ops/ops.h"

/* The most items in any list as it is written, before its repeats are dropped. */
#define MOST_ITEMS 1000

/* The readers return NULL or the cause, like those in value.h. */
static const char *read_item(Arena *arena, const cJSON *json, FieldKind kind, List *items)
{
    Spelled *text = ARENA_NEW(arena, Spelled);
    bool is_spelled = kind == KIND_SPELLED_LIST;
    const char *cause =
        is_spelled ? value_spelled(arena, json, text) : value_name(arena, json, &text->spelling);
    list_append(items, arena, is_spelled ? (const void *)text : text->spelling);
    return cause ? arena_format(arena, "item %u %s", items->count, cause) : NULL;
}

static void sort_without_repeats(List *names)
{
    list_sort_texts(names);
    uint32_t kept = 0;
    EACH (char, name, *names)
        if (!kept || strcmp(name, names->items[kept - 1]) != 0)
            names->items[kept++] = name;
    names->count = kept;
}

static const char *read_list(Arena *arena, const cJSON *json, const Field *field, List *list)
{
    List items = {0};
    const char *cause = value_items(arena, json, MOST_ITEMS, &items);
    if (cause && !items.count)
        return cause;
    bool has_too_many = cause != NULL;
    EACH (const cJSON, item, items)
        if (!has_too_many && (cause = read_item(arena, item, field->kind, list)))
            return cause;
    if (field->kind == KIND_NAME_SET)
        sort_without_repeats(list);
    if (has_too_many || list->count > field->most)
        return arena_format(arena, "has more than %" PRId64 " %s", field->most,
                            field->kind == KIND_SPELLED_LIST ? "items" : "names");
    return list->count < field->least ? "is empty" : NULL;
}

/* Sets bit `first_bit` for the first of `words`, and so on. They end at NULL. */
static bool read_words(Arena *arena, const cJSON *json, const char *const *words, int first_bit,
                       int64_t *bits)
{
    List items = {0};
    if (value_items(arena, json, MOST_ITEMS, &items))
        return false;
    EACH (const cJSON, item, items) {
        int index = 0;
        while (words[index] && !value_is_word(item, words[index]))
            index++;
        if (!words[index])
            return false;
        *bits |= INT64_C(1) << (first_bit + index);
    }
    return true;
}

static const char *read_states(Arena *arena, const cJSON *json, int64_t *states)
{
    const char *names[STATE_ENTERED + 1] = {0};
    for (State state = STATE_CONFIRMED; state <= STATE_ENTERED; state++)
        names[state - STATE_CONFIRMED] = status_name((Status)state);
    return read_words(arena, json, names, STATE_CONFIRMED, states) && *states
               ? NULL
               : "must be one or more of confirmed, held, waiting, entered, cancelled and expired";
}

static const char *read_boolean(const cJSON *json, bool usual, bool *is_unusual)
{
    const char *cause = value_boolean(json, is_unusual);
    *is_unusual ^= usual;
    return cause;
}

static const char *read_value(Arena *arena, const cJSON *json, const Field *field, void *member)
{
    switch (field->kind) {
    case KIND_NAME:
        return value_name(arena, json, member);
    case KIND_SPELLED:
        return value_spelled(arena, json, member);
    case KIND_INTEGER:
        return value_integer(arena, json, field->least, field->most, member);
    case KIND_TIME:
        return value_time(json, member);
    case KIND_FALSE_BY_DEFAULT:
    case KIND_TRUE_BY_DEFAULT:
        return read_boolean(json, field->kind == KIND_TRUE_BY_DEFAULT, member);
    case KIND_NAME_SET:
    case KIND_NAME_LIST:
    case KIND_SPELLED_LIST:
        return read_list(arena, json, field, member);
    case KIND_DATA:
        return value_data(arena, json, member);
    case KIND_STATES:
        return read_states(arena, json, member);
    case KIND_OVERRIDE:
        return read_words(arena, json, OVERRIDE_NAMES, 0, member)
                   ? NULL
                   : "must be one or more of window, line, user_limit and lone_seats";
    case KIND_OPTION_CHANGES:
        return read_option_changes(arena, json, member);
    default:
        return NULL;
    }
}

static const char *condition_names(Arena *arena, uint64_t conditions)
{
    const char *names = CONDITIONS[__builtin_ctzll(conditions)].name;
    while ((conditions &= conditions - 1))
        names = arena_format(arena, "%s%s%s", names, conditions & (conditions - 1) ? ", " : " or ",
                             CONDITIONS[__builtin_ctzll(conditions)].name);
    return names;
}

static const char *read_condition(Arena *arena, const cJSON *json, uint64_t allowed,
                                  OnlyIf *only_if)
{
    for (int i = 0; i < CONDITION_COUNT; i++) {
        const Field *condition = &CONDITIONS[i];
        if (!(allowed >> i & 1) || strcmp(json->string, condition->name) != 0)
            continue;
        if (only_if->stated >> i & 1)
            return "is repeated";
        only_if->stated |= UINT64_C(1) << i;
        return read_value(arena, json, condition, (char *)only_if + condition->offset);
    }
    return arena_format(arena, "is not %s", condition_names(arena, allowed));
}

static const char *read_only_if(Arena *arena, const cJSON *json, uint64_t allowed, OnlyIf *only_if)
{
    if (!value_is_object(json))
        return arena_format(arena, "must be an object with %s", condition_names(arena, allowed));
    const cJSON *member;
    cJSON_ArrayForEach (member, json) {
        const char *cause =
            cJSON_IsNull(member) ? NULL : read_condition(arena, member, allowed, only_if);
        if (cause)
            return arena_format(arena, "%.*s %s", MAX_NAME_BYTES, member->string, cause);
    }
    return NULL;
}

static RareFields *own_rare_fields(Arena *arena, Request *request)
{
    if (request->rare == &NO_RARE_FIELDS)
        request->rare = ARENA_NEW(arena, RareFields);
    return (RareFields *)request->rare;
}

static const char *read_field(Arena *arena, const cJSON *json, const Field *field, Request *request)
{
    char *owner = field->is_rare ? (char *)own_rare_fields(arena, request) : (char *)request;
    request->stated |= (FieldSet)1 << (field - FIELDS);
    void *member = owner + field->offset;
    return field->kind == KIND_ONLY_IF ? read_only_if(arena, json, field->conditions, member)
                                       : read_value(arena, json, field, member);
}

/* A bit for each field, and for each setting, that the object has had so far, null or not. */
typedef struct {
    FieldSet fields;
    FieldSet settings;
} Seen;

static bool is_repeated(FieldSet *seen, ptrdiff_t index)
{
    bool was_seen = *seen >> index & 1;
    *seen |= (FieldSet)1 << index;
    return was_seen;
}

static const char *read_member(Arena *arena, const cJSON *json, bool is_step, Request *request,
                               Seen *seen)
{
    const Field *field = op_find_field(request->op, is_step, json->string);
    EventSettings *settings = field ? NULL : request->rare->settings;
    int setting = settings ? find_setting(EVENT_SETTINGS, EVENT_SETTING_COUNT, json->string) : -1;
    if (field ? is_repeated(&seen->fields, field - FIELDS)
              : setting >= 0 && is_repeated(&seen->settings, setting))
        return "is repeated";
    if (cJSON_IsNull(json))
        return NULL;
    if (field)
        return read_field(arena, json, field, request);
    if (setting >= 0)
        return read_setting(arena, json, &EVENT_SETTINGS[setting], &settings->values[setting]);
    return arena_format(arena, "is not a field of %s%s", op_name(request->op),
                        is_step && op_is_step(request->op) ? " as a step" : "");
}

static void set_defaults(Arena *arena, Request *request)
{
    request->rules = op_rules(request->op);
    request->deadline_ms = NONE;
    request->rare = &NO_RARE_FIELDS;
    if (!(request->rules->fields & FIELD(SETTINGS)))
        return;
    EventSettings *settings = ARENA_NEW(arena, EventSettings);
    unstate_settings(settings->values, EVENT_SETTING_COUNT);
    own_rare_fields(arena, request)->settings = settings;
}

Fault read_fields(Arena *arena, const cJSON *object, bool is_step, Request *request)
{
    const OpRules *op = op_rules(request->op);
    Seen seen = {0};
    const cJSON *member;
    set_defaults(arena, request);
    cJSON_ArrayForEach (member, object) {
        const char *cause = read_member(arena, member, is_step, request, &seen);
        if (cause)
            return (Fault){member->string, cause};
    }
    FieldSet required = op->required | (op_has_event(op) ? FIELD(EVENT) : 0);
    FieldSet missing = required & ~request->stated;
    if (missing)
        return (Fault){FIELDS[fields_first(missing)].name, "is required"};
    request->never_waits |= is_step;
    return op->complete ? op->complete(request) : no_fault();
}
