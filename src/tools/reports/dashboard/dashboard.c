#include "reports/dashboard/dashboard.h"

#include <inttypes.h>

#include "base/memory.h"
#include "protocol/json.h"
#include "reports/dashboard/hall_map.h"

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

void dashboard_add_text(Buffer *out, const Snapshot *snapshot, Style style)
{
    const OccupancyReport *report = &snapshot->occupancy;
    Canvas canvas = canvas_start(out, style, widest_name(&report->events));
    if (!*snapshot->queue_problem.text)
        add_queue(&canvas, snapshot);
    if (*snapshot->fill_problem.text)
        return;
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

void dashboard_add_json(Buffer *out, const Snapshot *snapshot)
{
    buffer_add_char(out, '{');
    json_text(out, "queue", snapshot->prefix);
    if (!*snapshot->queue_problem.text)
        add_queue_members(out, &snapshot->queue, snapshot->rate);
    if (!*snapshot->fill_problem.text) {
        json_raw(out, "events", "[");
        EACH (Occupancy, event, snapshot->occupancy.events)
            add_event_object(out, event);
        buffer_add_char(out, ']');
        json_number(out, "events_left_out", snapshot->occupancy.events_left_out);
    }
    buffer_add(out, "}\n");
}
