#include "cli/dashboard/page.h"

#include <inttypes.h>
#include <utf8proc.h>

#include "base/memory.h"

#define WIDEST_NAME 32 /* A longer one pushes its own line along. */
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

Page page_start(Buffer *out, Style style, int widest_name)
{
    int name_width = MIN_OF(widest_name, WIDEST_NAME);
    int room = style.columns - name_width - ROOM_FOR_COUNTS;
    return (Page){out, style, name_width, MAX_OF(NARROWEST_BAR, MIN_OF(room, WIDEST_BAR))};
}

int page_width_of(const char *name)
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

static void set_colour(const Page *page, const char *colour)
{
    if (page->style.colour)
        buffer_format(page->out, "\033[%sm", colour);
}

void page_add_coloured(const Page *page, const char *colour, const char *text, int times)
{
    if (times <= 0)
        return;
    set_colour(page, colour);
    while (times--)
        text_add_printable(page->out, span_of(text));
    set_colour(page, "0");
}

static const char *glyph_of(const Page *page, Mark mark)
{
    return page->style.unicode ? MARKS[mark].unicode : MARKS[mark].ascii;
}

void page_add_marks(const Page *page, Mark mark, int count)
{
    page_add_coloured(page, MARKS[mark].colour, glyph_of(page, mark), count);
}

void page_add_name(const Page *page, const char *name, int indent)
{
    int padding = page->name_width - indent - page_width_of(name);
    buffer_format(page->out, "%*s", indent, "");
    text_add_printable(page->out, span_of(name));
    buffer_format(page->out, "%*s  ", MAX_OF(padding, 0), "");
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
    int confirmed = cells_for(fill->confirmed, fill->capacity, width);
    int taken = cells_for(fill->confirmed + fill->held, fill->capacity, width);
    page_add_coloured(page, taken < width ? GREEN : RED, glyph_of(page, MARK_CONFIRMED), confirmed);
    page_add_marks(page, MARK_HELD, taken - confirmed);
    page_add_marks(page, MARK_FREE, width - taken);
}

static void add_count(Buffer *out, int64_t count, const char *what)
{
    if (count)
        buffer_format(out, ", %" PRId64 " %s", count, what);
}

void page_add_fill(const Page *page, const Fill *fill, int indent)
{
    Buffer *out = page->out;
    page_add_name(page, fill->name, indent);
    add_bar(page, fill);
    buffer_format(out, "  %" PRId64, fill->confirmed);
    if (fill->capacity != NONE)
        buffer_format(out, "/%" PRId64, fill->capacity);
    buffer_add(out, " confirmed");
    add_count(out, fill->held, "held");
    add_count(out, fill->blocked, "blocked");
    add_count(out, fill->kept, "reserved");
    add_count(out, fill->waiting, "waiting");
    add_count(out, fill->entered, "entered");
    buffer_add(out, fill->is_cancelled ? ", cancelled\n" : "\n");
}
