#include "protocol/stored.h"

#include "protocol/member.h"

static Status status_named(const char *name)
{
    for (Status status = 0; status < STATUS_COUNT; status++)
        if (strcmp(name, status_name(status)) == 0)
            return status;
    return STATUS_ERROR;
}

static void read_refusal(const cJSON *object, const char *outcome, Reply *reply)
{
    reply->status = status_named(member_text(object, "status"));
    if (cJSON_IsObject(object))
        reply->verbatim = outcome;
    else
        reply->message = "This request's record was damaged in the database.";
}

static Numbers read_numbers(Arena *arena, const cJSON *array)
{
    Numbers numbers = {0};
    const cJSON *item;
    cJSON_ArrayForEach (item, array)
        numbers_append(&numbers, arena, item->valueint);
    return numbers;
}

static void read_success(Arena *arena, const cJSON *object, Reply *reply)
{
    const cJSON *json;
    cJSON_ArrayForEach (json, object)
        if (cJSON_IsNumber(json) || cJSON_IsTrue(json))
            reply_add_number(reply, arena, arena_copy_text(arena, json->string),
                             (int64_t)json->valuedouble)
                ->is_flag = cJSON_IsTrue(json);
    reply->kept_leaves = read_numbers(arena, member(object, "kept"));
    reply->transfers = read_numbers(arena, member(object, "transfers"));
}

const Reply *stored_outcome(Arena *arena, const char *outcome, bool refused)
{
    Reply *reply = ARENA_NEW(arena, Reply);
    cJSON *object = outcome ? cJSON_Parse(outcome) : NULL;
    if (refused)
        read_refusal(object, outcome, reply);
    else if (cJSON_IsObject(object))
        read_success(arena, object, reply);
    cJSON_Delete(object);
    return reply;
}

void stored_read_notice(Arena *arena, NoticeRow *notice)
{
    cJSON *object = cJSON_Parse(notice->json);
    notice->user = arena_copy_text(arena, cJSON_GetStringValue(member(object, "user")));
    notice->registration = arena_copy_text(arena, member_text(object, "registration"));
    cJSON_Delete(object);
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
