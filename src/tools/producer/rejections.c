#include "producer/rejections.h"

#include <ctype.h>

#include "base/arena.h"
#include "base/text.h"
#include "protocol/member.h"

/* Whether a name that ends before `at` goes on, in the direction of `step`, as in ann.lee. */
static bool name_goes_on(const char *at, int step)
{
    at += *at && strchr("@._+-", *at) ? step : 0;
    return isalnum((uint8_t)*at);
}

static bool mentions_user(const char *text, const char *folded_user, Arena *arena)
{
    if (!text_is_utf8(span_of(text)))
        return false;
    /* name_goes_on() reads up to two bytes before a match, so two spaces stand before the text. */
    const char *folded = arena_format(arena, "  %s", text_fold(arena, text)) + 2;
    for (const char *at = folded; (at = strstr(at, folded_user)); at++)
        if (!name_goes_on(at - 1, -1) && !name_goes_on(at + strlen(folded_user), 1))
            return true;
    return false;
}

/* A message may spell a name with JSON's escapes, though it is broken or cut short. So each string
 * in it is read by itself. */
static bool has_string_with_user(const char *message, const char *folded_user, Arena *arena)
{
    bool found = false;
    for (const char *at = message; !found && (at = strchr(at, '"')); at++) {
        cJSON *string = cJSON_Parse(at);
        found = string && mentions_user(string->valuestring, folded_user, arena);
        cJSON_Delete(string);
    }
    return found;
}

bool rejection_names_user(const char *json, const char *folded_user)
{
    Arena arena = {0};
    cJSON *rejection = cJSON_Parse(json);
    const char *message = member_text(rejection, "message");
    bool found = mentions_user(message, folded_user, &arena) ||
                 has_string_with_user(message, folded_user, &arena);
    cJSON_Delete(rejection);
    arena_free(&arena);
    return found;
}
