#include "protocol/stored.h"

#include "protocol/member.h"

static Status status_named(const char *name)
{
    for (Status status = 0; status < STATUS_COUNT; status++)
        if (strcmp(name, status_name(status)) == 0)
            return status;
    return STATUS_ERROR;
}

static void read_refusal(Arena *arena, const cJSON *object, const char *outcome, Reply *reply)
{
    reply->status = status_named(member_text(object, "status"));
    reply->event = arena_copy_text(arena, member_text(object, "event"));
    if (cJSON_IsObject(object))
        reply->verbatim = outcome;
    else
        reply->message = "This request's record was damaged in the database.";
}

const Reply *stored_outcome(Arena *arena, const char *outcome, bool refused)
{
    Reply *reply = ARENA_NEW(arena, Reply);
    cJSON *object = outcome ? cJSON_Parse(outcome) : NULL;
    if (refused) {
        read_refusal(arena, object, outcome, reply);
    } else if (cJSON_IsObject(object)) {
        const cJSON *number;
        cJSON_ArrayForEach (number, object)
            reply_add_number(reply, arena, arena_copy_text(arena, number->string),
                             (int64_t)number->valuedouble);
    }
    cJSON_Delete(object);
    return reply;
}

const char *stored_user(Arena *arena, const char *json)
{
    cJSON *object = cJSON_Parse(json);
    const char *user = arena_copy_text(arena, cJSON_GetStringValue(member(object, "user")));
    cJSON_Delete(object);
    return user;
}

/* Only `data` can hold a number that cJSON would round. */
const char *stored_without(Arena *arena, const char *json, Erased erased)
{
    cJSON *object = cJSON_Parse(json);
    if (erased == ERASED_USER_AND_DATA)
        cJSON_DeleteItemFromObjectCaseSensitive(object, "user");
    cJSON_DeleteItemFromObjectCaseSensitive(object, "data");
    char *printed = cJSON_PrintUnformatted(object);
    const char *text = arena_copy_text(arena, printed);
    cJSON_free(printed);
    cJSON_Delete(object);
    return text;
}
