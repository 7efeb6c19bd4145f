#include "reports/hall.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "reports/command_sql.h"
#include "rules/limits.h"
#include "store/sql/text.h"

/* A hold may have a seat that was added after the runs were read. That seat is passed over. */
static void mark_hold(List runs, Numbers seats, char letter)
{
    for (uint32_t i = 0; i < seats.count; i++) {
        size_t number = (size_t)(seats.items[i] / MAX_RUN_SEATS);
        size_t position = (size_t)(seats.items[i] % MAX_RUN_SEATS);
        HallRun *run = number < runs.count ? runs.items[number] : NULL;
        if (run && position < strlen(run->seats))
            run->seats[position] = letter;
    }
}

/* A run stores one letter for a sale and for a hold, so a second query finds the holds. */
static bool read_rows(MYSQL *mysql, const char *event, HallLimits limits, Arena *arena,
                      List *run_rows, List *hold_rows, Problem *problem)
{
    Buffer runs = {0};
    sql_add(&runs,
            "SELECT u.row_name, u.name_start, u.option_name, u.labels, u.states"
            " FROM headcount_events e JOIN headcount_named_runs u ON u.event_id = e.id"
            " WHERE e.name = ?s ORDER BY u.run LIMIT ?n",
            event, limits.runs);
    if (!command_sql_fetch(mysql, runs, arena, run_rows, problem))
        return false;
    Buffer holds = {0};
    sql_add(&holds,
            "SELECT r.seats, r.status FROM headcount_events e"
            " STRAIGHT_JOIN headcount_holds h ON h.event_id = e.id"
            " STRAIGHT_JOIN headcount_live_registrations r ON r.event_id = e.id AND r.seq = h.seq"
            " WHERE e.name = ?s AND e.seats LIMIT ?n",
            event, limits.holds);
    return command_sql_fetch(mysql, holds, arena, hold_rows, problem);
}

/* Row AA lies behind row Z, so a name of up to three capitals ranks by its length. Other names come
 * after all of those. */
static size_t row_rank(const char *name)
{
    size_t length = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    return name[length] || length > 3 ? SIZE_MAX : length;
}

static bool counts_down(const HallRun *run)
{
    const char *last_tab = strrchr(run->labels, '\t');
    return last_tab && strverscmp(run->labels, last_tab + 1) > 0;
}

/* Runs are added best first, so only their labels tell where they lie. Those that count down come
 * first, as in 5 3 1  2 4 6. */
static int compare_runs(const void *left, const void *right)
{
    const HallRun *a = *(HallRun *const *)left;
    const HallRun *b = *(HallRun *const *)right;
    if (row_rank(a->row) != row_rank(b->row))
        return COMPARE(row_rank(a->row), row_rank(b->row));
    if (strcmp(a->row, b->row) != 0)
        return strverscmp(a->row, b->row);
    if (counts_down(a) != counts_down(b))
        return counts_down(a) ? -1 : 1;
    return strverscmp(a->labels, b->labels) * (counts_down(a) ? -1 : 1);
}

static void add_run(Hall *hall, Arena *arena, const HallRun *run)
{
    HallRow *row = list_last(hall->rows);
    if (!row || strcmp(row->name, run->row) != 0) {
        row = ARENA_NEW(arena, HallRow);
        row->name = run->row;
        list_append(&hall->rows, arena, row);
    }
    list_append(&row->runs, arena, run);
}

bool hall_read(Hall *hall, Arena *arena, MYSQL *mysql, const char *event, HallLimits limits,
               Problem *problem)
{
    List run_rows, hold_rows, runs = {0};
    if (!read_rows(mysql, event, limits, arena, &run_rows, &hold_rows, problem))
        return false;
    EACH (char *, row, run_rows) {
        HallRun run = {row[0], row[1], row[2], row[3], row[4]};
        list_append(&runs, arena, ARENA_CLONE(arena, run));
    }
    EACH (char *, row, hold_rows)
        mark_hold(runs, numbers_parse(arena, row[0]),
                  text_equals(row[1], "held") ? SHOWN_HELD : SHOWN_FREE);
    *hall = (Hall){.is_partial = runs.count == limits.runs || hold_rows.count == limits.holds};
    list_sort(&runs, compare_runs);
    EACH (const HallRun, run, runs)
        if (run->seats[strspn(run->seats, (char[]){SHOWN_REMOVED, '\0'})])
            add_run(hall, arena, run);
    return true;
}
