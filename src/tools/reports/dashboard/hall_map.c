#include "reports/dashboard/hall_map.h"

#include <inttypes.h>

#include "base/memory.h"

#define MAX_DRAWN_SEATS 5000
#define AISLE_WIDTH 2
#define ROOM_FOR_FREE_COUNT 12

typedef struct {
    Occupancy occupancy;
    List runs; /* Of SeatRun, from left to right. */
    int width;
} HallRow;

typedef struct {
    List rows; /* Of HallRow, by name. */
    int widest_name, widest_row;
    int64_t seat_count;
    Arena arena;
} Hall;

/* Row AA lies behind row Z. Other names come after all such letters. */
static size_t letters_rank(const char *name)
{
    size_t length = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    return name[length] || length > 3 ? SIZE_MAX : length;
}

static bool counts_down(const SeatRun *run)
{
    return strverscmp(run->first_label, run->last_label) > 0;
}

/* Runs are added best first, so only their labels tell where they lie. Those that count down come
 * first, as in 5 3 1  2 4 6. */
static int compare_runs(const void *left, const void *right)
{
    const SeatRun *a = *(SeatRun *const *)left;
    const SeatRun *b = *(SeatRun *const *)right;
    if (letters_rank(a->row) != letters_rank(b->row))
        return COMPARE(letters_rank(a->row), letters_rank(b->row));
    if (strcmp(a->row, b->row) != 0)
        return strverscmp(a->row, b->row);
    if (counts_down(a) != counts_down(b))
        return counts_down(a) ? -1 : 1;
    return strverscmp(a->first_label, b->first_label) * (counts_down(a) ? -1 : 1);
}

static void add_run(Hall *hall, const SeatRun *run)
{
    HallRow *row = list_last(hall->rows);
    if (!row || strcmp(row->occupancy.name, run->row) != 0) {
        row = ARENA_NEW(&hall->arena, HallRow);
        *row = (HallRow){.occupancy.name = run->row, .width = -AISLE_WIDTH};
        list_append(&hall->rows, &hall->arena, row);
        int name_width = canvas_width_of(run->row);
        hall->widest_name = MAX_OF(hall->widest_name, name_width);
    }
    list_append(&row->runs, &hall->arena, run);
    for (const char *seat = run->seats; *seat; seat++) {
        row->occupancy.capacity += *seat != SHOWN_BLOCKED && *seat != SHOWN_REMOVED;
        row->occupancy.blocked += *seat == SHOWN_BLOCKED;
        row->occupancy.confirmed += *seat == SHOWN_CONFIRMED;
        row->occupancy.held += *seat == SHOWN_HELD;
    }
    row->width += AISLE_WIDTH + (int)strlen(run->seats);
    hall->seat_count += (int64_t)strlen(run->seats);
    hall->widest_row = MAX_OF(hall->widest_row, row->width);
}

static Mark mark_of(char seat)
{
    if (seat == SHOWN_CONFIRMED || seat == SHOWN_HELD)
        return seat == SHOWN_HELD ? MARK_HELD : MARK_CONFIRMED;
    return seat == SHOWN_BLOCKED ? MARK_BLOCKED : MARK_FREE;
}

static void draw_row(const Canvas *canvas, const HallRow *row, int hall_width)
{
    int left_margin = (hall_width - row->width) / 2;
    canvas_add_name(canvas, row->occupancy.name, 0);
    EACH (const SeatRun, run, row->runs) {
        buffer_format(canvas->out, "%*s", run_index ? AISLE_WIDTH : left_margin, "");
        for (const char *seat = run->seats; *seat;) {
            size_t alike = strspn(seat, (char[]){*seat, '\0'});
            if (*seat == SHOWN_REMOVED)
                buffer_format(canvas->out, "%*s", (int)alike, "");
            else
                canvas_add_marks(canvas, mark_of(*seat), (int)alike);
            seat += alike;
        }
    }
    buffer_format(canvas->out, "%*s  %" PRId64 " free\n", hall_width - row->width - left_margin, "",
                  occupancy_available(&row->occupancy));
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

static bool has_seats(const SeatRun *run)
{
    return run->seats[strspn(run->seats, (char[]){SHOWN_REMOVED, '\0'})];
}

void hall_map_add(Buffer *out, Style style, List runs)
{
    Hall hall = {0};
    List sorted = {0};
    EACH (const SeatRun, run, runs)
        if (has_seats(run))
            list_append(&sorted, &hall.arena, run);
    if (!sorted.count)
        return;
    list_sort(&sorted, compare_runs);
    EACH (const SeatRun, run, sorted)
        add_run(&hall, run);

    Canvas canvas = canvas_start(out, style, hall.widest_name);
    bool fits = hall.seat_count <= MAX_DRAWN_SEATS &&
                canvas.name_width + hall.widest_row + ROOM_FOR_FREE_COUNT <= style.columns;
    buffer_add_char(out, '\n');
    EACH (const HallRow, row, hall.rows) {
        if (fits)
            draw_row(&canvas, row, hall.widest_row);
        else
            canvas_add_occupancy(&canvas, &row->occupancy, 0);
    }
    if (fits)
        draw_legend(&canvas);
    arena_free(&hall.arena);
}
