#include "protocol/parse.h"

#include "protocol/fields.h"
#include "protocol/scan.h"
#include "protocol/value.h"

/* NULL if it is absent. */
static const cJSON *member(const cJSON *object, const char *name)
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
    const cJSON *event = member(object, "event");
    if (event)
        value_name(arena, event, &reply->event);
    return reply;
}

static Op read_op(const cJSON *object)
{
    const cJSON *json = member(object, "op");
    if (!json)
        return OP_REGISTER;
    Op op = 0;
    while (op < OP_UNKNOWN && !(cJSON_IsString(json) && !strcmp(json->valuestring, op_name(op))))
        op++;
    return op;
}

static Reply *read_step(Arena *arena, const cJSON *object, Request *step)
{
    Fault fault = {"steps", "must hold objects"};
    if (!cJSON_IsObject(object))
        return invalid(arena, NULL, fault);
    step->op = read_op(object);
    fault = (Fault){"op", "must be register, hold, confirm, extend, release, cancel or redeem"};
    if (!op_is_step(step->op) || !fields_read(arena, object, true, step, &fault))
        return invalid(arena, object, fault);
    return NULL;
}

static Reply *read_steps(Arena *arena, const cJSON *object, Request *request)
{
    const cJSON *steps = member(object, "steps");
    if (strlen(request->id) > MAX_ALL_ID_BYTES)
        return invalid(arena, object, (Fault){"id", "of an all is longer than 250 bytes"});
    if (!cJSON_IsArray(steps) || !steps->child || cJSON_GetArraySize(steps) > MAX_STEPS)
        return invalid(arena, object, (Fault){"steps", "must be an array of 1 to 50 requests"});

    const cJSON *item;
    cJSON_ArrayForEach (item, steps) {
        Request *step = ARENA_NEW(arena, Request);
        list_append(&request->parts, arena, step);
        step->id = arena_format(arena, "%s.%u", request->id, request->parts.count);
        Reply *refusal = read_step(arena, item, step);
        if (refusal) {
            refusal->step = request->parts.count;
            return refusal;
        }
    }
    return NULL;
}

static Reply *read_request(Arena *arena, const cJSON *object, Request *request)
{
    Fault fault = {"op", "is not one that headcount knows"};
    if (request->op == OP_UNKNOWN || !fields_read(arena, object, false, request, &fault))
        return invalid(arena, object, fault);
    if (request->op == OP_ALL)
        return read_steps(arena, object, request);
    list_append(&request->parts, arena, request);
    return NULL;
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

static void read_object(Parsed *parsed, Arena *arena, const cJSON *object, const char *reply_prefix)
{
    Request *request = &parsed->request;
    const cJSON *id = member(object, "id");
    const char *id_cause = id ? value_name(arena, id, &request->id) : "is required";
    const char *reply_to_cause =
        read_reply_to(arena, member(object, "reply_to"), reply_prefix, &parsed->reply_to);
    request->op = read_op(object);

    if (id_cause && !parsed->reply_to)
        parsed->rejection = arena_format(arena, "nowhere to reply: id %s", id_cause);
    else if (id_cause)
        parsed->refusal = invalid(arena, object, (Fault){"id", id_cause});
    else if (reply_to_cause)
        parsed->refusal = invalid(arena, object, (Fault){"reply_to", reply_to_cause});
    else
        parsed->refusal = read_request(arena, object, request);
}

void request_parse(Parsed *parsed, Arena *arena, Span message, const char *reply_prefix)
{
    *parsed = (Parsed){.request.op = OP_UNKNOWN};
    if (message.length > MAX_MESSAGE_BYTES) {
        parsed->rejection = "larger than 1 MiB";
        return;
    }
    bool is_cut;
    cJSON *object = scan_object(message, &is_cut);
    if (object)
        read_object(parsed, arena, object, reply_prefix);
    else
        parsed->rejection = "not a JSON object";
    if (is_cut && !parsed->rejection && !parsed->refusal)
        parsed->refusal = invalid(arena, object, (Fault){"request", "has too many values"});
    cJSON_Delete(object);
}
