#include "rules/ops/only_if.h"

#include <xxhash.h>

#include "base/text.h"

static bool has_exactly(Event *event, const RegistrationRow *row, List names)
{
    List options = options_set(event, row->options)->options;
    if (options.count != names.count)
        return false;
    EACH (const Option, option, options)
        if (strcmp(option->row.name, names.items[option_index]) != 0)
            return false;
    return true;
}

static const char *end_of_scalar(const char *json)
{
    if (*json != '"')
        return json + strcspn(json, ",]}");
    for (json++; *json && *json != '"'; json++)
        json += *json == '\\' && json[1];
    return *json ? json + 1 : json;
}

/* Hashes the compact JSON value at `*json`, and moves past it. An object's members are summed, so
 * their order does not count. */
/* NOLINTNEXTLINE(misc-no-recursion): the size of a `data` bounds it. */
static uint64_t hash_value(const char **json)
{
    const char *start = *json;
    if (*start != '{' && *start != '[') {
        *json = end_of_scalar(start);
        return XXH3_64bits(start, (size_t)(*json - start));
    }
    uint64_t sum = 0, index = 0;
    do {
        ++*json;
        uint64_t member[2] = {*start == '{' ? hash_value(json) : index++};
        *json += **json == ':';
        member[1] = hash_value(json);
        sum += XXH3_64bits(member, sizeof member);
    } while (**json == ',');
    *json += **json != '\0';
    return XXH3_64bits_withSeed(start, 1, sum);
}

static bool has_data(const RegistrationRow *row, const char *wanted)
{
    const char *stored = row->data ? row->data : "{}";
    return hash_value(&stored) == hash_value(&wanted);
}

const char *only_if_find_failure(Event *event, const OnlyIf *only_if, const RegistrationRow *row)
{
    if (only_if->states && !(only_if->states >> row->state & 1))
        return "Its state is not one that only_if allows.";
    if (only_if->user.spelling && !text_equals(event_key(event, only_if->user), row->user_key))
        return "Its user is not the one in only_if.";
    if (only_if->quantity && only_if->quantity != row->quantity)
        return "Its quantity is not the one in only_if.";
    if (only_if->stated & CONDITION(REDEEMED) && only_if->redeemed != row->redeemed)
        return "The number of its redeemed places is not the one in only_if.";
    if (only_if->stated & CONDITION(OPTIONS) && !has_exactly(event, row, only_if->options))
        return "Its options are not those in only_if.";
    if (only_if->data.json && !has_data(row, only_if->data.json))
        return "Its data is not the one in only_if.";
    return NULL;
}

static Result refuse_change(const Event *event, const char *message)
{
    Result result = refuse(event, STATUS_WRONG_STATE, message);
    reply_add_number(result.reply, event->arena, "last_change", event->row.last_change);
    return result;
}

Result only_if_check_event(const Event *event, const OnlyIf *only_if)
{
    bool names_capacity = only_if->stated & CONDITION(CAPACITY);
    if (event->presence == EVENT_ABSENT && (only_if->last_change || names_capacity))
        return refuse(event, STATUS_UNKNOWN_EVENT, "There is no such event.");
    if (only_if->stated & CONDITION(LAST_CHANGE) && only_if->last_change != event->row.last_change)
        return refuse_change(event, "Its last change is not the one in only_if.");
    if (names_capacity && only_if->capacity != event->row.settings.capacity)
        return refuse_change(event, "Its capacity is not the one in only_if.");
    return passed();
}
