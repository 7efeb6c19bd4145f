#include "protocol/parse.h"

#include "protocol/read_fields.h"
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

/* Whether a request came alone, in a batch, or as a step of an `all`. */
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

static Reply *read_step(Arena *arena, const cJSON *object, Request *step)
{
    if (!cJSON_IsObject(object))
        return invalid(arena, NULL, (Fault){"steps", "must hold objects"});
    step->op = read_op(object);
    if (!op_is_step(step->op))
        return invalid(arena, object, wrong_op(arena, ARRIVED_AS_STEP));
    Fault fault = read_fields(arena, object, true, step);
    return fault.field ? invalid(arena, object, fault) : NULL;
}

static Reply *read_steps(Arena *arena, const cJSON *object, Request *request)
{
    const cJSON *steps = stated_member(object, "steps");
    if (strlen(request->id) > MAX_ALL_ID_BYTES)
        return invalid(arena, object, (Fault){"id", "of an all is longer than 250 bytes"});
    if (!cJSON_IsArray(steps) || !steps->child || cJSON_GetArraySize(steps) > MAX_STEPS)
        return invalid(arena, object, (Fault){"steps", "must be an array of 1 to 50 requests"});

    const cJSON *item;
    cJSON_ArrayForEach (item, steps) {
        Request *step = ARENA_NEW(arena, Request);
        step->leaf_index = (uint16_t)request->leaves.count;
        list_append(&request->leaves, arena, step);
        list_append(&request->steps, arena, step);
        step->number = (uint16_t)request->steps.count;
        step->id = arena_format(arena, "%s.%u", request->id, step->number);
        Reply *refusal = read_step(arena, item, step);
        if (refusal) {
            refusal->step = step->number;
            return refusal;
        }
    }
    return NULL;
}

static Reply *read_request(Arena *arena, const Scanned *scanned, Arrival arrival, Request *request)
{
    const cJSON *object = scanned->object;
    if (request->op == OP_UNKNOWN)
        return invalid(arena, object, wrong_op(arena, arrival));
    Fault fault = read_fields(arena, object, false, request);
    if (fault.field)
        return invalid(arena, object, fault);
    Reply *refusal = NULL;
    if (op_has_steps(request->rules))
        refusal = read_steps(arena, object, request);
    else
        list_append(&request->leaves, arena, request);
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
