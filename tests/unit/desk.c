#include "desk.h"

#include <cJSON.h>

#include "protocol/render.h"

int desk_open(void **state)
{
    Desk *desk = *state = test_calloc(1, sizeof(Desk));
    desk->now_ms = DESK_START_MS;
    return 0;
}

int desk_close(void **state)
{
    Desk *desk = *state;
    arena_free(&desk->arena);
    arena_free(&desk->store.arena);
    test_free(desk);
    return 0;
}

static char *as_json(Desk *desk, const char *fields)
{
    char *json = arena_format(&desk->arena, "{%s}", fields);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    return json;
}

const Parsed *desk_parse(Desk *desk, const char *request)
{
    Arena *arena = &desk->arena;
    if (!strstr(request, "'event':"))
        request = arena_format(arena, "'event':'e',%s", request);
    if (!strstr(request, "'id':"))
        request = arena_format(arena, "'id':%d,%s", ++desk->requests, request);
    Parsed *parsed = ARENA_NEW(arena, Parsed);
    request_parse(parsed, arena, span_of(as_json(desk, request)), "test:reply:");
    assert_null(parsed->rejection);
    return parsed;
}

/* An expected null also stands for a field that is left out. */
static bool has_fields(const char *reply_json, const char *expected_json)
{
    cJSON *reply = cJSON_Parse(reply_json), *expected = cJSON_Parse(expected_json);
    bool matches = reply && expected;
    const cJSON *field;
    cJSON_ArrayForEach (field, expected) {
        const cJSON *found = cJSON_GetObjectItemCaseSensitive(reply, field->string);
        matches &= found ? cJSON_Compare(found, field, true) : cJSON_IsNull(field);
    }
    cJSON_Delete(reply);
    cJSON_Delete(expected);
    return matches;
}

/* A request that has to wait for its event's own work takes several batches. */
static void decide_into(Desk *desk, const Request *request, Buffer *json)
{
    for (bool has_begun = false; !json->length;) {
        Batch batch;
        batch_init(&batch, "test");
        batch.context.now_ms = desk->now_ms;
        BatchItem *item = batch_add(&batch, request);
        item->has_begun = has_begun;
        memory_store_decide(&desk->store, &batch);
        assert_true(memory_store_commit(&desk->store, &batch));
        has_begun = item->has_begun;
        if (item->reply)
            render_reply(json, request->id, item->reply);
        batch_free(&batch);
    }
}

void desk_expect(Desk *desk, const char *request, const char *expected)
{
    const Parsed *parsed = desk_parse(desk, request);
    Buffer json = {0};
    if (parsed->refusal)
        render_reply(&json, parsed->request.id, parsed->refusal);
    else
        decide_into(desk, &parsed->request, &json);
    if (!has_fields(buffer_text(&json), as_json(desk, expected)))
        fail_msg("%s\n  expected %s\n  got %s", request, expected, buffer_text(&json));
    buffer_free(&json);
}
