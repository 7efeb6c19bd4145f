#include "protocol/stored.h"

#include "protocol/member.h"
#include "rules/ids/owners.h"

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

static void read_success(Arena *arena, const cJSON *object, Reply *reply)
{
    const cJSON *json;
    const cJSON *leaf;
    cJSON_ArrayForEach (json, object)
        if (cJSON_IsNumber(json) || cJSON_IsTrue(json))
            reply_add_number(reply, arena, arena_copy_text(arena, json->string),
                             (int64_t)json->valuedouble)
                ->is_flag = cJSON_IsTrue(json);
    cJSON_ArrayForEach (leaf, member(object, "kept"))
        numbers_append(&reply->kept_leaves, arena, leaf->valueint);
}

const Reply *stored_outcome(Arena *arena, const char *outcome, bool refused)
{
    Reply *reply = ARENA_NEW(arena, Reply);
    cJSON *object = outcome ? cJSON_Parse(outcome) : NULL;
    if (refused)
        read_refusal(arena, object, outcome, reply);
    else if (cJSON_IsObject(object))
        read_success(arena, object, reply);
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

/* No member before `data` holds an object, and a string cannot hold a bare quote. */
const char *stored_data(Arena *arena, const char *json)
{
    static const char MEMBER[] = ",\"data\":";
    const char *start = strstr(json, MEMBER);
    if (!start)
        return NULL;
    start += strlen(MEMBER);
    const char *end = start;
    cJSON_Delete(cJSON_ParseWithOpts(start, &end, false));
    return arena_copy(arena, start, (size_t)(end - start));
}

const char *stored_data_key(Arena *arena, const char *json)
{
    const char *data = stored_data(arena, json);
    if (!data)
        return NULL;
    cJSON *object = cJSON_Parse(json);
    const char *key = owners_data_key(arena, member_text(object, "registration"), data);
    cJSON_Delete(object);
    return key;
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
