#include "protocol/render.h"

#include <inttypes.h>

#include "protocol/json.h"

/* The most that a truncated step takes, and a truncated part with a line of its own. */
#define TRUNCATED_STEP_BYTES ((size_t)80)
#define TRUNCATED_PART_BYTES (2 * KIB)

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

static void add_settings(Buffer *out, const EventSetting *table, const int64_t *values, int count)
{
    for (int i = 0; i < count; i++) {
        if (table[i].form == FORM_TIME)
            json_time(out, table[i].name, values[i]);
        else if (table[i].form == FORM_BOOLEAN)
            json_boolean(out, table[i].name, values[i]);
        else if (table[i].form == FORM_WORD)
            json_text(out, table[i].name, table[i].words[values[i] != 0]);
        else
            json_number(out, table[i].name, values[i]);
    }
}

static void add_tally(Buffer *out, Tally tally)
{
    json_number(out, "confirmed", tally.confirmed);
    json_number(out, "held", tally.held);
}

static void add_option(Buffer *out, const OptionView *option)
{
    json_next(out);
    json_add_string(out, option->name);
    buffer_add(out, ":{");
    add_settings(out, OPTION_SETTINGS, option->settings.values, OPTION_SETTING_COUNT);
    add_tally(out, option->tally);
    json_number(out, "available", tally_available(option->tally, option->settings.capacity));
    json_number(out, "room", option->room);
    buffer_add_char(out, '}');
}

static void add_event(Buffer *out, const EventView *event)
{
    add_settings(out, EVENT_SETTINGS, event->settings.values, EVENT_SETTING_COUNT);
    json_raw(out, "options", "{");
    EACH (const OptionView, option, event->options)
        add_option(out, option);
    buffer_add_char(out, '}');
    add_tally(out, event->tally);
    json_number(out, "redeemed", event->redeemed);
    json_number(out, "on_shelf", event->on_shelf);
    json_number(out, "incoming", event->incoming);
    add_number_if_set(out, "short", event->short_by);
    json_number(out, "waiting", event->waiting);
    json_number(out, "entered", event->entered);
    json_text(out, "entries_digest", event->entries_digest);
    json_text(out, "seed", event->seed);
    if (event->is_cancelled)
        json_boolean(out, "cancelled", true);
    json_text(out, "sale", event->sale);
    json_number(out, "last_change", event->last_change);
    json_number(out, "room", event->room);
}

static void add_registration(Buffer *out, const RegistrationView *registration)
{
    json_text(out, "user", registration->user);
    json_number(out, "quantity", registration->quantity);
    json_raw(out, "options", registration->options_json);
    json_raw(out, "wants", registration->wants_json);
    json_raw(out, "data", registration->data);
    if (registration->expires_ms)
        json_time(out, "expires_at", registration->expires_ms);
    add_number_if_set(out, "position", registration->position);
    if (registration->priority != NONE)
        json_number(out, "priority", registration->priority);
    if (registration->redeemed) {
        json_number(out, "redeemed", registration->redeemed);
        json_time(out, "redeemed_at", registration->redeemed_ms);
    }
}

static void add_numbers(Buffer *out, const ReplyNumber *number)
{
    for (; number; number = number->next) {
        if (number->is_flag)
            json_boolean(out, number->name, true);
        else
            (number->is_time ? json_time : json_number)(out, number->name, number->value);
    }
}

static void add_list_if_any(Buffer *out, const char *key, Numbers numbers)
{
    if (!numbers.count)
        return;
    json_raw(out, key, "[");
    for (uint32_t i = 0; i < numbers.count; i++) {
        json_next(out);
        buffer_add_number(out, numbers.items[i]);
    }
    buffer_add_char(out, ']');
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
    json_text(out, "order", reply->order);
    json_text(out, "line", reply->line);
    json_text(out, "registration", reply->registration);
    json_text(out, "ticket", reply->ticket);
    add_names_if_any(out, "registrations", reply->registrations);
    if (reply->registration_view)
        add_registration(out, reply->registration_view);
    add_names_if_any(out, "codes", reply->codes);
    add_names_if_any(out, "seats", reply->seats);
    if (reply->event_view)
        add_event(out, reply->event_view);
    if (reply->has_available)
        json_number(out, "available", reply->available);
    add_numbers(out, reply->numbers);
    add_names_if_any(out, "refused_lines", reply->refused_lines);
    add_list_if_any(out, "lapsed", reply->lapsed);
    add_list_if_any(out, "refused_steps", reply->refused_steps);
}

/* Where the whole steps or parts of a reply must end, so that the truncated ones still fit. */
typedef struct {
    size_t end;
    bool is_reached;
} Cutoff;

/* A part is known by its event and its registration, and a step by its place or its number. */
static void add_truncated(Buffer *out, const Reply *reply, bool is_part)
{
    Reply least = {.status = reply->status, .step = reply->step};
    if (is_part) {
        least.event = reply->event;
        least.registration = reply->registration;
    }
    add_fields(out, &least);
    json_boolean(out, "truncated", true);
}

/* NOLINTNEXTLINE(misc-no-recursion): a request has at most MAX_LEVELS. */
static void add_replies(Buffer *out, List replies, bool are_parts, Cutoff *cutoff)
{
    if (!replies.count)
        return;
    json_raw(out, are_parts ? "parts" : "steps", "[");
    EACH (const Reply, reply, replies) {
        json_next(out);
        buffer_add_char(out, '{');
        size_t start = out->length;
        if (!cutoff->is_reached)
            add_fields(out, reply);
        cutoff->is_reached |= out->length > cutoff->end;
        if (cutoff->is_reached) {
            out->length = start;
            add_truncated(out, reply, are_parts);
        } else {
            add_replies(out, reply->steps, false, cutoff);
        }
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
}

static void add_line(Buffer *out, const LineView *line, Cutoff *cutoff)
{
    json_next(out);
    json_add_string(out, line->name);
    buffer_add(out, ":{");
    json_number(out, "quantity", line->quantity);
    json_number(out, "redeemed", line->redeemed);
    if (line->is_coupon)
        json_boolean(out, "coupon", true);
    add_replies(out, line->parts, true, cutoff);
    buffer_add_char(out, '}');
}

static void add_order(Buffer *out, const OrderView *order, size_t end)
{
    Cutoff cutoff = {end - MAX_ORDER_PARTS * TRUNCATED_PART_BYTES};
    json_number(out, "version", order->version);
    if (order->expires_ms)
        json_time(out, "expires_at", order->expires_ms);
    json_raw(out, "lines", "{");
    EACH (const LineView, line, order->lines)
        add_line(out, line, &cutoff);
    buffer_add_char(out, '}');
}

void render_reply(Buffer *out, const char *id, const Reply *reply)
{
    size_t end = out->length + MAX_REPLY_BYTES;
    buffer_add(out, "{\"id\":");
    json_add_string(out, id);
    add_fields(out, reply);
    add_replies(out, reply->steps, false, &(Cutoff){end - MAX_STEPS * TRUNCATED_STEP_BYTES});
    if (reply->order_view)
        add_order(out, reply->order_view, end);
    if (reply->replayed)
        json_boolean(out, "replayed", true);
    buffer_add_char(out, '}');
}

void render_notice(Buffer *out, const NoticeRow *notice, int64_t event_id, int64_t at_ms)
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

void render_change(Buffer *out, const Change *change, int64_t at_ms)
{
    static const char *const TYPES[] = {[CHANGE_REGISTRATION] = "registration",
                                        [CHANGE_EVENT] = "event",
                                        [CHANGE_CODE] = "code",
                                        [CHANGE_ARCHIVE] = "event"};
    buffer_add_char(out, '{');
    json_text(out, "event", change->event->row.name);
    json_number(out, "number", change->number);
    json_text(out, "type", TYPES[change->type]);
    json_text(out, "cause", change->cause);
    json_text(out, "request", change->request_id);
    json_time(out, "at", at_ms);
    json_number(out, "available", change->available);
    if (change->type == CHANGE_REGISTRATION) {
        json_text(out, "registration", change->registration);
        json_text(out, "status", status_name((Status)change->state));
        json_text(out, "was", change->was ? status_name((Status)change->was) : NULL);
        json_number(out, "quantity", change->quantity);
        json_raw(out, "options", change->options_json ? change->options_json : "[]");
        json_text(out, "order", change->order);
        json_text(out, "line", change->line);
    } else if (change->type == CHANGE_ARCHIVE) {
        json_time(out, "before", change->before_ms);
        json_boolean(out, "sales", change->takes_sales);
    }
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
    if (!reply_is_refusal(reply) && !reply->numbers && !reply->kept_leaves.count &&
        !reply->transfers.count)
        return false;
    buffer_add_char(out, '{');
    if (reply_is_refusal(reply))
        add_fields(out, reply);
    else
        add_numbers(out, reply->numbers);
    add_list_if_any(out, "kept", reply->kept_leaves);
    add_list_if_any(out, "transfers", reply->transfers);
    buffer_add_char(out, '}');
    return true;
}
