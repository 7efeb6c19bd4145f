/* Any bytes give a request within the limits, a refusal that has somewhere to go, or a rejection;
 * and what the daemon would write back is JSON. */
#include "base/memory.h"
#include "protocol/parse.h"
#include "protocol/render.h"
#include "protocol/scan.h"
#include "protocol/value.h"
#include "target.h"

#define REPLY_PREFIX "headcount:reply:"

static void check_object(Span text)
{
    cJSON *object = scan_object(text, NULL);
    REQUIRE(object && text_is_utf8(text));
    cJSON_Delete(object);
}

static void check_name(const char *name)
{
    REQUIRE(!name || !value_check_name(span_of(name)));
}

/* Data that has been through once must come through again unchanged. */
static void check_data(Arena *arena, const Request *part)
{
    const char *message =
        arena_format(arena, "{\"id\":1,\"event\":1,\"data\":%s}", part->data.json);
    check_object(span_of(message));
    Parsed again;
    request_parse(&again, arena, span_of(message), REPLY_PREFIX);
    REQUIRE(!again.rejection && !again.refusal);
    REQUIRE(strcmp(again.request.data.json, part->data.json) == 0);
    REQUIRE(again.request.data.hash == part->data.hash);
}

static void check_part(Arena *arena, const Request *part)
{
    REQUIRE(part->id && part->event && part->op < OP_ALL);
    const RareFields *rare = part->rare;
    const char *names[] = {part->id,
                           part->event,
                           part->registration,
                           part->user.spelling,
                           part->code.spelling,
                           rare->producer,
                           rare->seed,
                           rare->row,
                           rare->option,
                           rare->only_if.user.spelling};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        check_name(names[i]);
    const List lists[] = {part->options, rare->seats, rare->labels, rare->removed_options,
                          rare->only_if.options};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        EACH (char, name, lists[i])
            check_name(name);
    EACH (Spelled, code, rare->codes)
        check_name(code->spelling);
    REQUIRE(part->quantity >= 0);
    REQUIRE(part->quantity <= MAX_QUANTITY);
    if (part->data.json)
        check_data(arena, part);
}

static void check_answer(Arena *arena, const Parsed *parsed)
{
    Buffer out = {0};
    if (parsed->refusal) {
        REQUIRE(parsed->refusal->field && parsed->refusal->message);
        render_reply(&out, parsed->request.id, parsed->refusal);
    } else {
        REQUIRE(parsed->request.id && (parsed->request.leaves.count || parsed->batched.count));
        EACH (Request, part, parsed->request.leaves)
            check_part(arena, part);
        render_reply(&out, parsed->request.id, &(Reply){.event = parsed->request.event});
    }
    check_object((Span){out.bytes, out.length});
    buffer_free(&out);
}

static void check_rejection(const char *reason, Span message)
{
    Buffer out = {0};
    render_rejection(&out, reason, message, 0);
    check_object((Span){out.bytes, out.length});
    buffer_free(&out);
}

static void check_batched(Arena *arena, List texts)
{
    REQUIRE(texts.count <= MAX_BATCH_REQUESTS);
    EACH (const Span, text, texts) {
        Parsed parsed;
        request_parse_batched(&parsed, arena, *text);
        REQUIRE(!parsed.rejection && !parsed.reply_to && !parsed.batched.count);
        check_answer(arena, &parsed);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Span message = {(const char *)data, size};
    Arena arena = {0};
    Parsed parsed;
    request_parse(&parsed, &arena, message, REPLY_PREFIX);
    if (parsed.rejection) {
        check_rejection(parsed.rejection, message);
    } else {
        REQUIRE(parsed.reply_to ? text_starts_with(parsed.reply_to, REPLY_PREFIX)
                                : parsed.request.id != NULL);
        check_answer(&arena, &parsed);
        check_batched(&arena, parsed.batched);
    }
    arena_free(&arena);
    return 0;
}
