/* Every lossless spelling of each kind of value. Each reader returns NULL, or the cause: words that
 * follow the field's name in a message. Text that they give out belongs to the arena. */
#pragma once

#include <cJSON.h>

#include "base/text.h"
#include "rules/request.h"

const char *value_check_name(Span name);

const char *value_name(Arena *arena, const cJSON *json, const char **name);
const char *value_spelled(Arena *arena, const cJSON *json, Spelled *spelled);
const char *value_integer(Arena *arena, const cJSON *json, int64_t least, int64_t most,
                          int64_t *integer);
const char *value_boolean(const cJSON *json, bool *boolean);

/* An integer from `least` to MAX_CAPACITY, or "unlimited" for NONE. */
const char *value_limit(Arena *arena, const cJSON *json, int64_t least, int64_t *limit);

/* The items of a list that may be written as an array, as one item alone, or as {}. */
const char *value_items(Arena *arena, const cJSON *json, uint32_t most, List *items);

/* Whether it is this string, in any letter case. */
bool value_is_word(const cJSON *json, const char *word);

/* Also for [], which is how PHP and Lua write an empty object. */
bool value_is_object(const cJSON *json);

/* Refuses a number that a double may have rounded. */
const char *value_check_number(double number);

/* In time.c. */
const char *value_time(const cJSON *json, int64_t *time_ms);

/* In data.c. */
const char *value_data(Arena *arena, const cJSON *json, Data *data);
