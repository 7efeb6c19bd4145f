#include "protocol/parse.h"

#include "protocol/read_fields.h"
#include "protocol/read_lines.h"
#include "protocol/scan.h"
#include "protocol/value.h"
#include "rules/ops/ops.h"

#define BATCH_OP "batch"

/* NULL if it is absent or null. */
static const cJSON *stated_member(const cJSON *object, const char *name)
{
    const cJSON *json = cJSON_GetObjectItemCaseSensitive(object, name);
    return cJSON_IsNull(json) ? NULL : json;
}

static Reply *invalid(Arena *arena, const cJSON *object, Fault fault)
{
    Reply *reply = ARENA_NEW(arena, Reply);
    reply->status = STATUS_INVALID;
    reply->field = arena_copy(arena, fault.field, strnlen(fault.field, MAX_NAME_BYTES));
    reply->message = arena_format(arena, "%s %s.", reply->field, fault.cause);
    const cJSON *event = stated_member(object, "event");
    if (event)
        value_name(arena, event, &reply->event);
    return reply;
}

static Op read_op(const cJSON *object)
{
    const cJSON *json = stated_member(object, "op");
    if (!json)
        return OP_REGISTER;
    return cJSON_IsString(json) ? op_named(json->valuestring) : OP_UNKNOWN;
}

static bool is_batch(const cJSON *object)
{
    const char *op = cJSON_GetStringValue(stated_member(object, "op"));
    return op && strcmp(op, BATCH_OP) == 0;
}

/* Whether a request came alone, in a batch, or as a step. */
typedef enum {
    ARRIVED_ALONE,
    ARRIVED_IN_BATCH,
    ARRIVED_AS_STEP,
} Arrival;

static Fault wrong_op(Arena *arena, Arrival arrival)
{
    List names = {0};
    for (Op op = 0; op < OP_UNKNOWN; op++)
        if (arrival != ARRIVED_AS_STEP || op_is_step(op))
            list_append(&names, arena, op_name(op));
    if (arrival == ARRIVED_ALONE)
        list_append(&names, arena, BATCH_OP);

    Buffer text = {0};
    EACH (const char, name, names) {
        const char *joint = name_index + 1 < names.count ? ", " : " or ";
        buffer_format(&text, "%s%s", name_index ? joint : "must be ", name);
    }
    Fault fault = {"op", arena_copy(arena, text.bytes, text.length)};
    buffer_free(&text);
    return fault;
}

/* NOLINTBEGIN(misc-no-recursion): each stops below MAX_LEVELS. */

/* Looks only at the shape, so that a request past a limit is refused before any step is read. */
static const char *why_steps_pass_limit(const cJSON *object, int level, int *count)
{
    const cJSON *steps = stated_member(object, "steps");
    if (!cJSON_IsArray(steps) || !op_has_steps(op_rules(read_op(object))))
        return NULL;
    if (level > MAX_LEVELS)
        return "may be nested to at most 3 levels, counting the request";
    const cJSON *step;
    cJSON_ArrayForEach (step, steps) {
        const char *cause = ++*count > MAX_STEPS ? "may be at most 200 in all, nested ones included"
                                                 : why_steps_pass_limit(step, level + 1, count);
        if (cause)
            return cause;
    }
    return NULL;
}

static Fault read_step(Arena *arena, const cJSON *object, const Request *parent, Request *step)
{
    if (!cJSON_IsObject(object))
        return (Fault){"steps", "must hold objects"};
    step->op = read_op(object);
    if (!op_is_step(step->op))
        return wrong_op(arena, ARRIVED_AS_STEP);
    Fault fault = read_fields(arena, object, true, step);
    if (!fault.field && parent->rules->complete_step)
        fault = parent->rules->complete_step(parent, step);
    if (!fault.field && op_may_register(step) && strlen(step->id) > MAX_NAME_BYTES)
        return (Fault){"id", "would make a registration's name longer than 255 bytes"};
    return fault;
}

/* `step` counts only the request's own steps, so the message leads to a nested one. */
static Reply *invalid_step(Arena *arena, const cJSON *object, Fault fault, const Request *root,
                           const Request *step)
{
    if (step->depth > 1)
        fault.cause =
            arena_format(arena, "%s, in step %s", fault.cause, step->id + strlen(root->id) + 1);
    return invalid(arena, object, fault);
}

static Request *add_step(Arena *arena, Request *parent)
{
    Request *step = ARENA_NEW(arena, Request);
    list_append(&parent->steps, arena, step);
    step->number = (uint16_t)parent->steps.count;
    step->depth = parent->depth + 1;
    step->id = arena_format(arena, "%s.%u", parent->id, step->number);
    return step;
}

/* For a request or a step whose own fields have been read. */
static Reply *read_steps(Arena *arena, const cJSON *object, Request *root, Request *request)
{
    request->leaf_index = (uint16_t)root->leaves.count;
    request->leaf_end = request->leaf_index + 1;
    if (!op_has_steps(request->rules)) {
        list_append(&root->leaves, arena, request);
        return NULL;
    }
    const cJSON *steps = stated_member(object, "steps");
    if (!cJSON_IsArray(steps) || !cJSON_GetArraySize(steps))
        return invalid_step(arena, object,
                            (Fault){"steps", "must be an array of 1 to 200 requests"}, root,
                            request);

    const cJSON *item;
    cJSON_ArrayForEach (item, steps) {
        Request *step = add_step(arena, request);
        Fault fault = read_step(arena, item, request, step);
        Reply *refusal = fault.field ? invalid_step(arena, item, fault, root, step)
                                     : read_steps(arena, item, root, step);
        if (refusal) {
            refusal->step = step->number;
            return refusal;
        }
    }
    request->leaf_end = (uint16_t)root->leaves.count;
    return NULL;
}
/* NOLINTEND(misc-no-recursion) */

static Fault check_limits_of_steps(Arena *arena, const cJSON *object, const Request *request)
{
    if (strlen(request->id) > MAX_CART_ID_BYTES)
        return (Fault){
            "id", arena_format(arena, "of an %s is longer than 250 bytes", request->rules->name)};
    const char *cause = why_steps_pass_limit(object, 1, &(int){0});
    return cause ? (Fault){"steps", cause} : no_fault();
}

static Reply *read_order(Arena *arena, const cJSON *object, Request *request)
{
    const cJSON *lines = stated_member(object, "lines");
    const char *line = NULL;
    Fault fault = no_fault();
    request->order_key = arena_format(arena, "%c%s", ORDER_KEY_MARK, request->order);
    if (op_may_register(request) && strlen(request->id) > MAX_ORDER_REQUEST_ID_BYTES)
        fault = (Fault){"id", "is longer than 247 bytes, so it cannot name an order's parts"};
    else if (lines)
        fault = read_lines(arena, lines, request, &line);
    if (!fault.field)
        return NULL;
    Reply *refusal = invalid(arena, NULL, fault);
    refusal->order = request->order;
    refusal->line = line;
    return refusal;
}

static Reply *read_request(Arena *arena, const Scanned *scanned, Arrival arrival, Request *request)
{
    const cJSON *object = scanned->object;
    if (request->op == OP_UNKNOWN)
        return invalid(arena, object, wrong_op(arena, arrival));
    Fault fault = read_fields(arena, object, false, request);
    if (!fault.field && op_has_steps(request->rules))
        fault = check_limits_of_steps(arena, object, request);
    if (fault.field)
        return invalid(arena, object, fault);
    Reply *refusal = request->order ? read_order(arena, object, request)
                                    : read_steps(arena, object, request, request);
    if (!refusal && scanned->is_cut)
        return invalid(arena, object, (Fault){"request", "has too many values"});
    return refusal;
}

static Reply *check_batch_fields(Arena *arena, const cJSON *object)
{
    static const char *const NAMES[] = {"op", "id", "reply_to", "requests"};
    bool seen[COUNT_OF(NAMES)] = {0};
    const cJSON *json;
    cJSON_ArrayForEach (json, object) {
        size_t field = 0;
        while (field < COUNT_OF(NAMES) && strcmp(json->string, NAMES[field]) != 0)
            field++;
        if (field == COUNT_OF(NAMES) && cJSON_IsNull(json))
            continue;
        if (field == COUNT_OF(NAMES))
            return invalid(arena, NULL, (Fault){json->string, "is not a field of " BATCH_OP});
        if (seen[field])
            return invalid(arena, NULL, (Fault){json->string, "is repeated"});
        seen[field] = true;
    }
    return NULL;
}

static Reply *read_batch(Arena *arena, const Scanned *scanned, List *batched)
{
    Reply *refusal = check_batch_fields(arena, scanned->object);
    if (refusal)
        return refusal;
    if (!scanned->requests.count || scanned->requests.count > MAX_BATCH_REQUESTS)
        return invalid(arena, NULL, (Fault){"requests", "must be an array of 1 to 1000 requests"});
    *batched = scanned->requests;
    return NULL;
}

/* Returns what is wrong with the id, or NULL. */
static const char *read_id_and_op(Arena *arena, const cJSON *object, Request *request)
{
    const cJSON *id = stated_member(object, "id");
    request->op = read_op(object);
    return id ? value_name(arena, id, &request->id) : "is required";
}

static const char *read_reply_to(Arena *arena, const cJSON *json, const char *reply_prefix,
                                 const char **reply_to)
{
    if (!json)
        return NULL;
    if (!cJSON_IsString(json) || !text_starts_with(json->valuestring, reply_prefix))
        return arena_format(arena, "must be a string that starts with \"%s\"", reply_prefix);
    const char *name = json->valuestring + strlen(reply_prefix);
    const char *cause = *name ? value_check_name(span_of(name)) : NULL;
    if (!cause)
        *reply_to = arena_copy_text(arena, json->valuestring);
    return cause;
}

static void read_message(Parsed *parsed, Arena *arena, const Scanned *scanned,
                         const char *reply_prefix)
{
    const cJSON *object = scanned->object;
    const char *id_cause = read_id_and_op(arena, object, &parsed->request);
    const char *reply_to_cause =
        read_reply_to(arena, stated_member(object, "reply_to"), reply_prefix, &parsed->reply_to);

    if (id_cause && !parsed->reply_to)
        parsed->rejection = arena_format(arena, "nowhere to reply: id %s", id_cause);
    else if (id_cause)
        parsed->refusal = invalid(arena, object, (Fault){"id", id_cause});
    else if (reply_to_cause)
        parsed->refusal = invalid(arena, object, (Fault){"reply_to", reply_to_cause});
    else if (parsed->request.op == OP_UNKNOWN && is_batch(object))
        parsed->refusal = read_batch(arena, scanned, &parsed->batched);
    else
        parsed->refusal = read_request(arena, scanned, ARRIVED_ALONE, &parsed->request);
}

void request_parse(Parsed *parsed, Arena *arena, Span message, const char *reply_prefix)
{
    *parsed = (Parsed){.request.op = OP_UNKNOWN};
    if (message.length > MAX_MESSAGE_BYTES) {
        parsed->rejection = "larger than 1 MiB";
        return;
    }
    Scanned scanned = scan_message(message, arena);
    if (scanned.object)
        read_message(parsed, arena, &scanned, reply_prefix);
    else
        parsed->rejection = scan_describe_mistake(arena, message, scanned.read_bytes);
    cJSON_Delete(scanned.object);
}

static Reply *read_batched(Arena *arena, const Scanned *scanned, Request *request)
{
    const cJSON *object = scanned->object;
    if (!object)
        return invalid(arena, NULL, (Fault){"request", "must be an object"});
    const char *id_cause = read_id_and_op(arena, object, request);
    if (id_cause)
        return invalid(arena, object, (Fault){"id", id_cause});
    if (stated_member(object, "reply_to"))
        return invalid(arena, object, (Fault){"reply_to", "is not allowed inside a " BATCH_OP});
    return read_request(arena, scanned, ARRIVED_IN_BATCH, request);
}

void request_parse_batched(Parsed *parsed, Arena *arena, Span text)
{
    *parsed = (Parsed){.request.op = OP_UNKNOWN};
    Scanned scanned = scan_message(text, arena);
    parsed->refusal = read_batched(arena, &scanned, &parsed->request);
    cJSON_Delete(scanned.object);
}
