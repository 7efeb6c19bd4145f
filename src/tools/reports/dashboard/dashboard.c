#include "reports/dashboard/dashboard.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"
#include "protocol/json.h"
#include "reports/dashboard/hall_map.h"
#include "terminal/stream.h"

#define OPTION_INDENT 2

static void add_queue(const Canvas *canvas, const Snapshot *snapshot)
{
    const QueueOverview *queue = &snapshot->queue;
    Buffer *out = canvas->out;
    buffer_format(out, "Queue     %s\nDaemon    ", snapshot->prefix);
    if (*queue->daemon)
        canvas_add_coloured(canvas, GREEN, queue->daemon, 1);
    else
        canvas_add_coloured(canvas, RED, "none: no daemon holds the lease", 1);
    if (*queue->halt) {
        buffer_add(out, "\nHalted    ");
        canvas_add_coloured(canvas, RED, queue->halt, 1);
    }
    buffer_format(out, "\nBacklog   %" PRId64 " queued, %" PRId64 " in flight\n", queue->backlog,
                  queue->in_flight);
    if (snapshot->rate >= 0)
        buffer_format(out, "Rate      %.0f requests/s\n", snapshot->rate);
    buffer_format(out, "Rejected  %" PRId64, queue->rejected);
    if (*queue->last_rejection) {
        buffer_add(out, ", the last: ");
        canvas_add_coloured(canvas, YELLOW, queue->last_rejection, 1);
    }
    buffer_add(out, "\n\n");
}

static int widest_name(const List *events)
{
    int widest = 0;
    EACH (Occupancy, event, *events) {
        int width = canvas_width_of(event->name);
        widest = MAX_OF(widest, width);
        EACH (Occupancy, option, event->options) {
            width = OPTION_INDENT + canvas_width_of(option->name);
            widest = MAX_OF(widest, width);
        }
    }
    return widest;
}

static void add_order(Buffer *out, Style style, const OrderReport *order)
{
    buffer_add(out, "Order ");
    text_add_printable(out, span_of(order->name));
    buffer_format(out, " is %s", order->status);
    if (order->expires_ms != NONE) {
        buffer_add(out, " until ");
        clock_add_time(out, order->expires_ms);
    }
    buffer_format(out, ", at version %" PRId64 "\n", order->version);
    int widest = 0;
    EACH (const ReportedPart, part, order->parts)
        widest = MAX_OF(widest, OPTION_INDENT + canvas_width_of(part->line));
    const Canvas canvas = canvas_start(out, style, widest);
    EACH (const ReportedPart, part, order->parts) {
        canvas_add_name(&canvas, part->line, OPTION_INDENT);
        if (part->quantity != NONE)
            buffer_format(out, "%" PRId64 " ", part->quantity);
        buffer_format(out, "%s in ", part->status);
        text_add_printable(out, span_of(part->event));
        if (part->redeemed > 0)
            buffer_format(out, ", %" PRId64 " redeemed", part->redeemed);
        buffer_add_char(out, '\n');
    }
}

void dashboard_add_text(Buffer *out, const Snapshot *snapshot, Style style)
{
    const OccupancyReport *report = &snapshot->occupancy;
    Canvas canvas = canvas_start(out, style, widest_name(&report->events));
    if (!*snapshot->queue_problem.text)
        add_queue(&canvas, snapshot);
    if (*snapshot->fill_problem.text)
        return;
    const OrderReport *orders = &snapshot->orders;
    if (orders->name) {
        add_order(out, style, orders);
        return;
    }
    if (orders->count)
        buffer_format(out, "%" PRId64 " order%s, %" PRId64 " of them held\n\n", orders->count,
                      plural(orders->count), orders->held_count);
    EACH (Occupancy, event, report->events) {
        canvas_add_occupancy(&canvas, event, 0);
        EACH (Occupancy, option, event->options)
            canvas_add_occupancy(&canvas, option, OPTION_INDENT);
    }
    if (report->hall.rows.count)
        hall_map_add(out, style, report->hall);
    if (report->events_left_out)
        buffer_format(out, "and %" PRId64 " more\n", report->events_left_out);
    else if (!report->events.count)
        buffer_add(out, snapshot->pattern ? "No event matches.\n" : "No events yet.\n");
}

static void add_text_or_null(Buffer *out, const char *key, const char *text)
{
    json_key(out, key);
    json_add_string(out, *text ? text : NULL);
}

static void add_queue_members(Buffer *out, const QueueOverview *queue, double rate)
{
    add_text_or_null(out, "daemon", queue->daemon);
    json_text(out, "halt", *queue->halt ? queue->halt : NULL);
    json_number(out, "backlog", queue->backlog);
    json_number(out, "in_flight", queue->in_flight);
    json_number(out, "answered", queue->answered);
    json_number(out, "rejected", queue->rejected);
    add_text_or_null(out, "last_rejection", queue->last_rejection);
    if (rate >= 0)
        buffer_format(out, ",\"rate\":%.1f", rate);
}

static void add_count_members(Buffer *out, const Occupancy *occupancy)
{
    json_number(out, "capacity", occupancy->capacity);
    json_number(out, "confirmed", occupancy->confirmed);
    json_number(out, "held", occupancy->held);
    json_number(out, "available", occupancy_available(occupancy));
    if (!text_equals(occupancy->sale, "open"))
        json_text(out, "sale", text_equals(occupancy->sale, "not_open") ? "not_open" : "closed");
}

static void add_event_object(Buffer *out, const Occupancy *event)
{
    json_next(out);
    buffer_add_char(out, '{');
    json_text(out, "event", event->name);
    add_count_members(out, event);
    if (occupancy_short(event))
        json_number(out, "short", occupancy_short(event));
    json_number(out, "waiting", event->waiting);
    json_number(out, "entered", event->entered);
    if (text_equals(event->sale, "cancelled"))
        json_boolean(out, "cancelled", true);
    json_raw(out, "options", "{");
    EACH (Occupancy, option, event->options) {
        json_next(out);
        json_add_string(out, option->name);
        buffer_add(out, ":{");
        add_count_members(out, option);
        json_number(out, "reserved", option->reserved);
        json_time(out, "reserved_until", option->reserved_until_ms);
        buffer_add_char(out, '}');
    }
    buffer_add(out, "}}");
}

static void add_order_members(Buffer *out, const OrderReport *order)
{
    json_text(out, "order", order->name);
    json_text(out, "status", order->status);
    json_number(out, "version", order->version);
    json_time(out, "expires_at", order->expires_ms);
    json_raw(out, "parts", "[");
    EACH (const ReportedPart, part, order->parts) {
        json_next(out);
        buffer_add_char(out, '{');
        json_text(out, "line", part->line);
        json_text(out, "event", part->event);
        json_text(out, "registration", part->registration);
        json_text(out, "status", part->status);
        json_number(out, "quantity", part->quantity);
        json_number(out, "redeemed", part->redeemed);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
}

void dashboard_add_json(Buffer *out, const Snapshot *snapshot)
{
    buffer_add_char(out, '{');
    json_text(out, "queue", snapshot->prefix);
    if (!*snapshot->queue_problem.text)
        add_queue_members(out, &snapshot->queue, snapshot->rate);
    const OrderReport *orders = &snapshot->orders;
    if (!*snapshot->fill_problem.text && orders->name) {
        add_order_members(out, orders);
    } else if (!*snapshot->fill_problem.text) {
        if (orders->count)
            buffer_format(out, ",\"orders\":%" PRId64 ",\"held_orders\":%" PRId64, orders->count,
                          orders->held_count);
        json_raw(out, "events", "[");
        EACH (Occupancy, event, snapshot->occupancy.events)
            add_event_object(out, event);
        buffer_add_char(out, ']');
        json_number(out, "events_left_out", snapshot->occupancy.events_left_out);
    }
    buffer_add(out, "}\n");
}
