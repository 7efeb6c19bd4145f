#include "cli/dashboard.h"

#include <inttypes.h>
#include <utf8proc.h>

#include "base/memory.h"
#include "protocol/json.h"

#define OPTION_INDENT 2
#define WIDEST_NAME 32 /* A longer one pushes its own line along. */
#define NARROWEST_BAR 10
#define WIDEST_BAR 30
#define ROOM_FOR_COUNTS 46

#define GREEN "32"
#define YELLOW "33"
#define RED "31"
#define FAINT "2"

typedef struct {
    Buffer *out;
    Style style;
    int name_width;
    int bar_width;
} Page;

static void set_colour(const Page *page, const char *colour)
{
    if (page->style.colour)
        buffer_format(page->out, "\033[%sm", colour);
}

static void add_coloured(const Page *page, const char *colour, const char *text, int times)
{
    if (times <= 0)
        return;
    set_colour(page, colour);
    while (times--)
        text_add_printable(page->out, span_of(text));
    set_colour(page, "0");
}

static void add_queue(const Page *page, const Snapshot *snapshot)
{
    const QueueOverview *queue = &snapshot->queue;
    Buffer *out = page->out;
    buffer_format(out, "Queue     %s\nDaemon    ", snapshot->prefix);
    if (*queue->daemon)
        add_coloured(page, GREEN, queue->daemon, 1);
    else
        add_coloured(page, RED, "none: no daemon holds the lease", 1);
    buffer_format(out, "\nBacklog   %" PRId64 " queued, %" PRId64 " in flight\n", queue->backlog,
                  queue->in_flight);
    if (snapshot->rate >= 0)
        buffer_format(out, "Rate      %.0f requests/s\n", snapshot->rate);
    buffer_format(out, "Rejected  %" PRId64, queue->rejected);
    if (*queue->last_rejection) {
        buffer_add(out, ", the last: ");
        add_coloured(page, YELLOW, queue->last_rejection, 1);
    }
    buffer_add(out, "\n\n");
}

static int width_of(const char *name)
{
    int width = 0;
    for (Span rest = span_of(name); rest.length;) {
        int32_t character;
        size_t length = text_decode(rest, &character);
        if (!length)
            break;
        width += utf8proc_charwidth(character);
        rest = (Span){rest.bytes + length, rest.length - length};
    }
    return width;
}

static int widest_name(const List *events)
{
    int widest = 0;
    EACH (Fill, event, *events) {
        int width = width_of(event->name);
        widest = MAX_OF(widest, width);
        EACH (Fill, option, event->options) {
            width = OPTION_INDENT + width_of(option->name);
            widest = MAX_OF(widest, width);
        }
    }
    return MIN_OF(widest, WIDEST_NAME);
}

/* Rounded so that a bar looks empty or full only if it is. */
static int cells_for(int64_t places, int64_t capacity, int width)
{
    if (places <= 0)
        return 0;
    return places >= capacity ? width : MAX_OF((int)(places * width / capacity), 1);
}

static void add_bar(const Page *page, const Fill *fill)
{
    int width = page->bar_width;
    if (fill->capacity == NONE) {
        buffer_format(page->out, "%-*s", width, "no limit");
        return;
    }
    int confirmed = cells_for(fill->tally.confirmed, fill->capacity, width);
    int taken = cells_for(fill->tally.confirmed + fill->tally.held, fill->capacity, width);
    bool unicode = page->style.unicode;
    add_coloured(page, taken < width ? GREEN : RED, unicode ? "█" : "#", confirmed);
    add_coloured(page, YELLOW, unicode ? "▒" : "+", taken - confirmed);
    add_coloured(page, FAINT, unicode ? "·" : ".", width - taken);
}

static void add_fill(const Page *page, const Fill *fill, int indent)
{
    Buffer *out = page->out;
    int padding = page->name_width - indent - width_of(fill->name);
    buffer_format(out, "%*s", indent, "");
    text_add_printable(out, span_of(fill->name));
    buffer_format(out, "%*s  ", MAX_OF(padding, 0), "");
    add_bar(page, fill);
    buffer_format(out, "  %" PRId64, fill->tally.confirmed);
    if (fill->capacity != NONE)
        buffer_format(out, "/%" PRId64, fill->capacity);
    buffer_add(out, " confirmed");
    if (fill->tally.held)
        buffer_format(out, ", %" PRId64 " held", fill->tally.held);
    if (fill->waiting)
        buffer_format(out, ", %" PRId64 " waiting", fill->waiting);
    buffer_add_char(out, '\n');
}

void dashboard_add_text(Buffer *out, const Snapshot *snapshot, Style style)
{
    const EventFills *fills = &snapshot->fill;
    Page page = {out, style, widest_name(&fills->events)};
    int room = style.columns - page.name_width - ROOM_FOR_COUNTS;
    page.bar_width = MAX_OF(NARROWEST_BAR, MIN_OF(room, WIDEST_BAR));

    if (!*snapshot->queue_problem.text)
        add_queue(&page, snapshot);
    if (*snapshot->fill_problem.text)
        return;
    EACH (Fill, event, fills->events) {
        add_fill(&page, event, 0);
        EACH (Fill, option, event->options)
            add_fill(&page, option, OPTION_INDENT);
    }
    if (fills->events_left_out)
        buffer_format(out, "and %" PRId64 " more\n", fills->events_left_out);
    else if (!fills->events.count)
        buffer_add(out, "No events yet.\n");
}

static void add_text_or_null(Buffer *out, const char *key, const char *text)
{
    json_key(out, key);
    json_add_string(out, *text ? text : NULL);
}

static void add_queue_members(Buffer *out, const QueueOverview *queue, double rate)
{
    add_text_or_null(out, "daemon", queue->daemon);
    json_number(out, "backlog", queue->backlog);
    json_number(out, "in_flight", queue->in_flight);
    json_number(out, "answered", queue->answered);
    json_number(out, "rejected", queue->rejected);
    add_text_or_null(out, "last_rejection", queue->last_rejection);
    if (rate >= 0)
        buffer_format(out, ",\"rate\":%.1f", rate);
}

static void add_count_members(Buffer *out, const Fill *fill)
{
    json_number(out, "capacity", fill->capacity);
    json_number(out, "confirmed", fill->tally.confirmed);
    json_number(out, "held", fill->tally.held);
    json_number(out, "available", tally_available(fill->tally, fill->capacity));
}

static void add_event_object(Buffer *out, const Fill *event)
{
    json_next(out);
    buffer_add_char(out, '{');
    json_text(out, "event", event->name);
    add_count_members(out, event);
    json_number(out, "waiting", event->waiting);
    json_raw(out, "options", "{");
    EACH (Fill, option, event->options) {
        json_next(out);
        json_add_string(out, option->name);
        buffer_add(out, ":{");
        add_count_members(out, option);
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
        EACH (Fill, event, snapshot->fill.events)
            add_event_object(out, event);
        buffer_add_char(out, ']');
        json_number(out, "events_left_out", snapshot->fill.events_left_out);
    }
    buffer_add(out, "}\n");
}
