#include "desk.h"

#include <cJSON.h>

#include "protocol/render.h"

int desk_open(void **state)
{
    Desk *desk = *state = test_calloc(1, sizeof(Desk));
    batch_init(&desk->batch, "test");
    desk->batch.now_ms = DESK_START_MS;
    return 0;
}

int desk_close(void **state)
{
    Desk *desk = *state;
    batch_free(&desk->batch);
    test_free(desk);
    return 0;
}

static char *as_json(Desk *desk, const char *fields)
{
    char *json = arena_format(&desk->batch.arena, "{%s}", fields);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    return json;
}

const Parsed *desk_parse(Desk *desk, const char *request)
{
    Arena *arena = &desk->batch.arena;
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

void desk_expect(Desk *desk, const char *request, const char *expected)
{
    const Parsed *parsed = desk_parse(desk, request);
    const Reply *reply = parsed->refusal;
    if (!reply) {
        const BatchItem *item = batch_add(&desk->batch, &parsed->request);
        assert_true(batch_advance(&desk->batch));
        reply = item->reply;
        assert_non_null(reply);
    }
    Buffer *json = &desk->batch.scratch;
    buffer_clear(json);
    render_reply(json, parsed->request.id, reply);
    if (!has_fields(buffer_text(json), as_json(desk, expected)))
        fail_msg("%s\n  expected %s\n  got %s", request, expected, buffer_text(json));
}

void desk_pass_time(Desk *desk, int64_t elapsed_ms)
{
    Batch *batch = &desk->batch;
    batch->now_ms += elapsed_ms;
    EACH (Event, event, batch->events) {
        event->expiry = (Expiry){.holds_fetch = batch->round, .later_ms = NONE};
        EACH (Registration, hold, event->changed_registrations)
            if (hold->state == STATE_HELD && hold->expires_ms <= batch->now_ms)
                list_append(&event->expiry.holds, &batch->arena, hold);
    }
}
