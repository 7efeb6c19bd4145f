/* Any bytes give a request within the limits, a refusal that has somewhere to go, or a rejection;
 * and what the daemon would write back is JSON. */
#include "base/memory.h"
#include "protocol/parse.h"
#include "protocol/render.h"
#include "protocol/scan.h"
#include "protocol/value.h"
#include "rules/ops/op.h"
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
    REQUIRE(part->id && part->event && part->op != OP_UNKNOWN && !part->steps.count);
    const RareFields *rare = part->rare;
    const char *names[] = {!part->depth || op_may_register(part) ? part->id : NULL,
                           part->event,
                           part->registration,
                           part->user.spelling,
                           part->code.spelling,
                           rare->ticket.spelling,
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

/* Gives the number of its steps, nested ones included. */
/* NOLINTNEXTLINE(misc-no-recursion): it checks its own depth. */
static uint32_t check_tree(const Request *root, const Request *request)
{
    REQUIRE(request->depth <= MAX_LEVELS);
    REQUIRE(op_has_steps(request->rules) == (request->steps.count > 0));
    if (!request->steps.count) {
        REQUIRE(root->leaves.items[request->leaf_index] == request);
        REQUIRE(request->leaf_end == request->leaf_index + 1);
        return 0;
    }
    uint32_t count = request->steps.count;
    uint32_t next_leaf = request->leaf_index;
    EACH (const Request, step, request->steps) {
        REQUIRE(step->number == step_index + 1 && step->depth == request->depth + 1);
        REQUIRE(step->leaf_index == next_leaf && step->never_waits);
        REQUIRE(!request->quantity || step->op == OP_REGISTER || step->op == OP_HOLD);
        next_leaf = step->leaf_end;
        count += check_tree(root, step);
    }
    REQUIRE(next_leaf == request->leaf_end);
    return count;
}

static void check_order(Arena *arena, const Request *request)
{
    check_name(request->order);
    check_name(request->user.spelling);
    REQUIRE(is_order_key(request->order_key) && !request->event && !request->leaves.count);
    REQUIRE(request->events.count <= MAX_ORDER_PARTS);
    EACH (const char, event, request->events)
        check_name(event);
    const char *previous = "";
    EACH (const Request, line, request->steps) {
        check_name(line->line);
        check_name(line->code.spelling);
        REQUIRE(strcmp(previous, line->line) < 0 && line->number == line_index + 1);
        REQUIRE(line->quantity >= 0 && line->quantity <= MAX_QUANTITY);
        REQUIRE(!line->quantity || line->events.count || request->op != OP_SET_ORDER);
        if (line->data.json)
            check_data(arena, line);
        previous = line->line;
    }
}

static void check_answer(Arena *arena, const Parsed *parsed)
{
    Buffer out = {0};
    if (parsed->refusal) {
        REQUIRE(parsed->refusal->field && parsed->refusal->message);
        render_reply(&out, parsed->request.id, parsed->refusal);
    } else if (parsed->request.order) {
        check_order(arena, &parsed->request);
        render_reply(&out, parsed->request.id, &(Reply){.order = parsed->request.order});
    } else {
        REQUIRE(parsed->request.id && (parsed->request.leaves.count || parsed->batched.count));
        REQUIRE(parsed->batched.count ||
                check_tree(&parsed->request, &parsed->request) <= MAX_STEPS);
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
