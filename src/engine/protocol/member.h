/* Reading the JSON objects that the daemon writes. A missing member is NULL, "", 0 or false, and so
 * is any member of an object that is NULL. */
#pragma once

#include <cJSON.h>
#include <stdbool.h>
#include <stdint.h>

static inline const cJSON *member(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static inline const char *member_text(const cJSON *object, const char *name)
{
    const char *text = cJSON_GetStringValue(member(object, name));
    return text ? text : "";
}

static inline int64_t member_number(const cJSON *object, const char *name)
{
    const cJSON *number = member(object, name);
    return cJSON_IsNumber(number) ? (int64_t)number->valuedouble : 0;
}

static inline bool member_is_true(const cJSON *object, const char *name)
{
    return cJSON_IsTrue(member(object, name));
}
