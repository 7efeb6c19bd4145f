#include "protocol/render.h"

#include <cJSON.h>
#include <inttypes.h>

#include "protocol/json.h"

static void add_number_if_set(Buffer *out, const char *key, int64_t number)
{
    if (number)
        json_number(out, key, number);
}

static void add_names_if_any(Buffer *out, const char *key, List names)
{
    if (!names.count)
        return;
    json_key(out, key);
    json_add_names(out, names);
}

static void add_term(Buffer *out, const Term *term, int64_t value)
{
    if (term->kind == TERM_TIME)
        json_time(out, term->name, value);
    else if (term->kind == TERM_BOOLEAN)
        json_boolean(out, term->name, value);
    else if (term->kind == TERM_ORDER)
        json_text(out, term->name, value ? "fill" : "strict");
    else
        json_number(out, term->name, value);
}

static void add_tally(Buffer *out, Tally tally)
{
    json_number(out, "confirmed", tally.confirmed);
    json_number(out, "held", tally.held);
}

static void add_event(Buffer *out, const EventView *event)
{
    for (int i = 0; i < TERM_COUNT; i++)
        add_term(out, &TERMS[i], event->terms.values[i]);
    json_raw(out, "options", "{");
    EACH (const OptionView, option, event->options) {
        json_next(out);
        json_add_string(out, option->name);
        buffer_add(out, ":{");
        json_number(out, "capacity", option->capacity);
        add_tally(out, option->tally);
        json_number(out, "available", tally_available(option->tally, option->capacity));
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, '}');
    add_tally(out, event->tally);
    json_number(out, "waiting", event->waiting);
}

static void add_registration(Buffer *out, const RegistrationView *registration)
{
    json_text(out, "user", registration->user);
    json_number(out, "quantity", registration->quantity);
    json_raw(out, "options", registration->options_json);
    json_raw(out, "data", registration->data);
    if (registration->expires_ms)
        json_time(out, "expires_at", registration->expires_ms);
    add_number_if_set(out, "position", registration->position);
    add_names_if_any(out, "codes", registration->codes);
}

static void add_codes_added(Buffer *out, const CodesAdded *counts)
{
    json_number(out, "added", counts->added);
    json_number(out, "duplicates", counts->duplicates);
    add_number_if_set(out, "case_duplicates", counts->case_duplicates);
}

/* All but `id`, `steps` and `replayed`. */
static void add_fields(Buffer *out, const Reply *reply)
{
    if (reply->verbatim) {
        json_next(out);
        buffer_add_bytes(out, reply->verbatim + 1, strlen(reply->verbatim) - 2);
        return;
    }
    json_text(out, "event", reply->event);
    json_text(out, "status", status_name(reply->status));
    add_number_if_set(out, "step", reply->step);
    json_text(out, "field", reply->field);
    json_text(out, "state", reply->state);
    json_text(out, "option", reply->option);
    json_text(out, "message", reply->message);
    json_text(out, "code", reply->code);
    json_text(out, "registration", reply->registration);
    add_names_if_any(out, "registrations", reply->registrations);
    if (reply->registration_view)
        add_registration(out, reply->registration_view);
    if (reply->event_view)
        add_event(out, reply->event_view);
    if (reply->has_available)
        json_number(out, "available", reply->available);
    if (reply->codes_added)
        add_codes_added(out, reply->codes_added);
}

static void add_steps(Buffer *out, List steps)
{
    json_raw(out, "steps", "[");
    EACH (const Reply, step, steps) {
        json_next(out);
        buffer_add_char(out, '{');
        add_fields(out, step);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
}

void render_reply(Buffer *out, const char *id, const Reply *reply)
{
    buffer_add(out, "{\"id\":");
    json_add_string(out, id);
    add_fields(out, reply);
    if (reply->steps.count)
        add_steps(out, reply->steps);
    if (reply->replayed)
        json_boolean(out, "replayed", true);
    buffer_add_char(out, '}');
}

void render_notice(Buffer *out, const Notice *notice, int64_t event_id, int64_t at_ms)
{
    buffer_add_char(out, '{');
    json_text(out, "type", notice->type);
    /* The time keeps it unique even if the database is ever made anew. */
    json_key(out, "notice");
    buffer_format(out, "\"%" PRId64 "-%" PRId64 "-%" PRId64 "\"", at_ms, event_id, notice->number);
    json_time(out, "at", at_ms);
    add_fields(out, notice->reply);
    buffer_add_char(out, '}');
}

/* Leaves out a character that the cut would split. */
static Span start_of(Span message)
{
    if (message.length <= REJECTED_MESSAGE_BYTES)
        return message;
    size_t length = REJECTED_MESSAGE_BYTES;
    for (int back = 0; back < 3 && (message.bytes[length] & 0xC0) == 0x80; back++)
        length--;
    return (Span){message.bytes, length};
}

void render_rejection(Buffer *out, const char *reason, Span message, int64_t at_ms)
{
    buffer_add_char(out, '{');
    json_text(out, "reason", reason);
    json_time(out, "at", at_ms);
    json_raw(out, "message", "\"");
    json_add_escaped(out, start_of(message));
    buffer_add(out, "\"}");
}

bool render_outcome(Buffer *out, const Reply *reply)
{
    if (!reply_is_refusal(reply) && !reply->codes_added)
        return false;
    buffer_add_char(out, '{');
    if (reply_is_refusal(reply))
        add_fields(out, reply);
    else
        add_codes_added(out, reply->codes_added);
    buffer_add_char(out, '}');
    return true;
}

static int64_t number_in(const cJSON *object, const char *key)
{
    const cJSON *json = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsNumber(json) ? (int64_t)json->valuedouble : 0;
}

static Status status_in(const cJSON *object)
{
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, "status"));
    for (Status status = 0; name && status < STATUS_COUNT; status++)
        if (strcmp(name, status_name(status)) == 0)
            return status;
    return STATUS_ERROR;
}

const Reply *recall_outcome(Arena *arena, const char *outcome, bool refused)
{
    Reply *reply = ARENA_NEW(arena, Reply);
    cJSON *object = outcome ? cJSON_Parse(outcome) : NULL;
    if (refused) {
        reply->status = status_in(object);
        if (cJSON_IsObject(object))
            reply->verbatim = arena_copy_text(arena, outcome);
        else
            reply->message = "This request's record was damaged in the database.";
    } else if (object) {
        CodesAdded *counts = ARENA_NEW(arena, CodesAdded);
        *counts = (CodesAdded){number_in(object, "added"), number_in(object, "duplicates"),
                               number_in(object, "case_duplicates")};
        reply->codes_added = counts;
    }
    cJSON_Delete(object);
    return reply;
}

List recall_options(Arena *arena, const char *options_json)
{
    List names = {0};
    cJSON *array = options_json ? cJSON_Parse(options_json) : NULL;
    const cJSON *item;
    cJSON_ArrayForEach (item, array)
        if (cJSON_IsString(item))
            list_append(&names, arena, arena_copy_text(arena, item->valuestring));
    cJSON_Delete(array);
    return names;
}
