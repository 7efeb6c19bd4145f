#include "reports/dashboard/hall_map.h"

#include <inttypes.h>

#include "base/memory.h"

#define MAX_DRAWN_SEATS 5000
#define AISLE_WIDTH 2
#define ROOM_FOR_FREE_COUNT 12

/* In a terminal's columns. */
static int width_of(const HallRow *row)
{
    int width = -AISLE_WIDTH;
    EACH (const HallRun, run, row->runs)
        width += AISLE_WIDTH + (int)strlen(run->seats);
    return width;
}

static Occupancy count_seats(const HallRow *row)
{
    Occupancy counts = {.name = row->name};
    EACH (const HallRun, run, row->runs)
        for (const char *seat = run->seats; *seat; seat++) {
            counts.capacity += *seat != SHOWN_BLOCKED && *seat != SHOWN_REMOVED;
            counts.blocked += *seat == SHOWN_BLOCKED;
            counts.confirmed += *seat == SHOWN_CONFIRMED;
            counts.held += *seat == SHOWN_HELD;
        }
    return counts;
}

static Mark mark_of(char seat)
{
    if (seat == SHOWN_CONFIRMED || seat == SHOWN_HELD)
        return seat == SHOWN_HELD ? MARK_HELD : MARK_CONFIRMED;
    return seat == SHOWN_BLOCKED ? MARK_BLOCKED : MARK_FREE;
}

static void draw_row(const Canvas *canvas, const HallRow *row, const Occupancy *counts,
                     int hall_width)
{
    int margins = hall_width - width_of(row);
    canvas_add_name(canvas, row->name, 0);
    EACH (const HallRun, run, row->runs) {
        buffer_format(canvas->out, "%*s", run_index ? AISLE_WIDTH : margins / 2, "");
        for (const char *seat = run->seats; *seat;) {
            size_t alike = strspn(seat, (char[]){*seat, '\0'});
            if (*seat == SHOWN_REMOVED)
                buffer_format(canvas->out, "%*s", (int)alike, "");
            else
                canvas_add_marks(canvas, mark_of(*seat), (int)alike);
            seat += alike;
        }
    }
    buffer_format(canvas->out, "%*s  %" PRId64 " free\n", margins - margins / 2, "",
                  occupancy_available(counts));
}

static void draw_legend(const Canvas *canvas)
{
    static const char *const MEANINGS[] = {[MARK_CONFIRMED] = " confirmed  ",
                                           [MARK_HELD] = " held  ",
                                           [MARK_FREE] = " free  ",
                                           [MARK_BLOCKED] = " blocked\n"};
    buffer_add_char(canvas->out, '\n');
    for (size_t mark = 0; mark < COUNT_OF(MEANINGS); mark++) {
        canvas_add_marks(canvas, (Mark)mark, 1);
        buffer_add(canvas->out, MEANINGS[mark]);
    }
}

void hall_map_add(Buffer *out, Style style, Hall hall)
{
    int widest_name = 0, widest_row = 0;
    size_t seat_count = 0;
    EACH (const HallRow, row, hall.rows) {
        widest_name = MAX_OF(widest_name, canvas_width_of(row->name));
        widest_row = MAX_OF(widest_row, width_of(row));
        EACH (const HallRun, run, row->runs)
            seat_count += strlen(run->seats);
    }
    Canvas canvas = canvas_start(out, style, widest_name);
    bool fits = seat_count <= MAX_DRAWN_SEATS &&
                canvas.name_width + widest_row + ROOM_FOR_FREE_COUNT <= style.columns;
    buffer_add_char(out, '\n');
    EACH (const HallRow, row, hall.rows) {
        Occupancy counts = count_seats(row);
        if (fits)
            draw_row(&canvas, row, &counts, widest_row);
        else
            canvas_add_occupancy(&canvas, &counts, 0);
    }
    if (fits)
        draw_legend(&canvas);
}
