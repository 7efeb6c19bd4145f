#include "reports/dashboard/canvas.h"

#include <inttypes.h>
#include <utf8proc.h>

#include "base/memory.h"

#define WIDEST_NAME 32 /* A longer name shifts the rest of its line to the right. */
#define NARROWEST_BAR 10
#define WIDEST_BAR 30
#define ROOM_FOR_COUNTS 46

static const struct {
    const char *ascii, *unicode, *colour;
} MARKS[] = {
    [MARK_CONFIRMED] = {"#", "█", GREEN},
    [MARK_HELD] = {"+", "▒", YELLOW},
    [MARK_FREE] = {".", "·", FAINT},
    [MARK_BLOCKED] = {"x", "×", RED},
};

Canvas canvas_start(Buffer *out, Style style, int widest_name)
{
    int name_width = MIN_OF(widest_name, WIDEST_NAME);
    int room = style.columns - name_width - ROOM_FOR_COUNTS;
    return (Canvas){out, style, name_width, MAX_OF(NARROWEST_BAR, MIN_OF(room, WIDEST_BAR))};
}

int canvas_width_of(const char *name)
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

static void set_colour(const Canvas *canvas, const char *colour)
{
    if (canvas->style.colour)
        buffer_format(canvas->out, "\033[%sm", colour);
}

void canvas_add_coloured(const Canvas *canvas, const char *colour, const char *text, int times)
{
    if (times <= 0)
        return;
    set_colour(canvas, colour);
    while (times--)
        text_add_printable(canvas->out, span_of(text));
    set_colour(canvas, "0");
}

static const char *glyph_of(const Canvas *canvas, Mark mark)
{
    return canvas->style.unicode ? MARKS[mark].unicode : MARKS[mark].ascii;
}

void canvas_add_marks(const Canvas *canvas, Mark mark, int count)
{
    canvas_add_coloured(canvas, MARKS[mark].colour, glyph_of(canvas, mark), count);
}

void canvas_add_name(const Canvas *canvas, const char *name, int indent)
{
    int padding = canvas->name_width - indent - canvas_width_of(name);
    buffer_format(canvas->out, "%*s", indent, "");
    text_add_printable(canvas->out, span_of(name));
    buffer_format(canvas->out, "%*s  ", MAX_OF(padding, 0), "");
}

/* Rounded so that a bar looks empty or full only if it is. */
static int cells_for(int64_t places, int64_t capacity, int width)
{
    if (places <= 0)
        return 0;
    return places >= capacity ? width : MAX_OF((int)(places * width / capacity), 1);
}

static void add_bar(const Canvas *canvas, const Occupancy *occupancy)
{
    int width = canvas->bar_width;
    if (occupancy->capacity == NONE) {
        buffer_format(canvas->out, "%-*s", width, "no limit");
        return;
    }
    int confirmed = cells_for(occupancy->confirmed, occupancy->capacity, width);
    int taken = cells_for(occupancy->confirmed + occupancy->held, occupancy->capacity, width);
    canvas_add_coloured(canvas, taken < width ? GREEN : RED, glyph_of(canvas, MARK_CONFIRMED),
                        confirmed);
    canvas_add_marks(canvas, MARK_HELD, taken - confirmed);
    canvas_add_marks(canvas, MARK_FREE, width - taken);
}

static void add_count(Buffer *out, int64_t count, const char *what)
{
    if (count)
        buffer_format(out, ", %" PRId64 " %s", count, what);
}

void canvas_add_occupancy(const Canvas *canvas, const Occupancy *occupancy, int indent)
{
    Buffer *out = canvas->out;
    canvas_add_name(canvas, occupancy->name, indent);
    add_bar(canvas, occupancy);
    buffer_format(out, "  %" PRId64, occupancy->confirmed);
    if (occupancy->capacity != NONE)
        buffer_format(out, "/%" PRId64, occupancy->capacity);
    buffer_add(out, " confirmed");
    add_count(out, occupancy->held, "held");
    add_count(out, occupancy_short(occupancy), "short");
    add_count(out, occupancy->blocked, "blocked");
    add_count(out, occupancy->kept, "reserved");
    add_count(out, occupancy->waiting, "waiting");
    add_count(out, occupancy->entered, "entered");
    if (occupancy->is_sale_shown)
        buffer_format(out, ", %s",
                      text_equals(occupancy->sale, "not_open") ? "not open yet" : occupancy->sale);
    buffer_add_char(out, '\n');
}
