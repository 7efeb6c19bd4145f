#include "reports/occupancy.h"

#include "base/memory.h"
#include "reports/command_sql.h"
#include "rules/event_settings.h"
#include "store/sql/text.h"

/* The columns that read_events() selects. An event and an option start with the same seven. */
enum {
    AT_NAME,
    AT_CAPACITY,
    AT_CONFIRMED,
    AT_HELD,
    AT_ENTERED,
    AT_OPENS,
    AT_CLOSES,
    AT_WAITING,
    AT_CANCELLED,
    AT_CODES_EXPIRE,
    AT_DRAW_AWAITED,
    AT_OPTION,
    AT_RESERVED = AT_OPTION + AT_CLOSES + 1,
    AT_RESERVED_UNTIL,
    AT_NOW,
};

static Occupancy *add_occupancy(List *list, Arena *arena, char *const *values)
{
    Occupancy *occupancy = ARENA_NEW(arena, Occupancy);
    *occupancy = (Occupancy){
        .name = arena_copy_text(arena, values[AT_NAME]),
        .capacity = sql_number(values[AT_CAPACITY]),
        .confirmed = sql_number(values[AT_CONFIRMED]),
        .held = sql_number(values[AT_HELD]),
        .entered = sql_number(values[AT_ENTERED]),
    };
    list_append(list, arena, occupancy);
    return occupancy;
}

/* `own` is the event's values, or an option's, whose times replace the event's. The order is that
 * of a request's checks. */
static Sale sale_of(char *const *values, char *const *own)
{
    int64_t now_ms = sql_number(values[AT_NOW]);
    int64_t opens_ms = sql_number(own[AT_OPENS] ? own[AT_OPENS] : values[AT_OPENS]);
    int64_t closes_ms = sql_number(own[AT_CLOSES] ? own[AT_CLOSES] : values[AT_CLOSES]);
    if (sql_number(values[AT_CANCELLED]))
        return SALE_CLOSED;
    if (opens_ms > now_ms || time_has_come(sql_number(values[AT_DRAW_AWAITED]), now_ms))
        return SALE_NOT_OPEN;
    return time_has_come(earlier_of(closes_ms, sql_number(values[AT_CODES_EXPIRE])), now_ms)
               ? SALE_CLOSED
               : SALE_OPEN;
}

static void add_option(Occupancy *event, Arena *arena, char *const *values)
{
    Occupancy *option = add_occupancy(&event->options, arena, values + AT_OPTION);
    option->reserved = sql_number(values[AT_RESERVED]);
    option->reserved_until_ms = sql_number(values[AT_RESERVED_UNTIL]);
    option->sale = sale_of(values, values + AT_OPTION);
    option->has_own_sale = option->sale != event->sale;
    if (event->is_cancelled)
        return;
    OptionSettings settings = {.capacity = option->capacity,
                               .reserved = option->reserved,
                               .reserved_until_ms = option->reserved_until_ms};
    option->kept = option_unused_reserve(&settings, option->confirmed + option->held,
                                         sql_number(values[AT_NOW]));
    event->kept += option->kept;
}

/* An event comes once with each of its options. */
static bool on_event_row(char *const *values, void *context, Problem *problem)
{
    (void)problem;
    OccupancyReport *report = context;
    Occupancy *event = list_last(report->events);
    if (!event || strcmp(event->name, values[AT_NAME]) != 0) {
        event = add_occupancy(&report->events, &report->arena, values);
        event->waiting = sql_number(values[AT_WAITING]);
        event->is_cancelled = sql_number(values[AT_CANCELLED]);
        event->sale = sale_of(values, values);
    }
    if (values[AT_OPTION])
        add_option(event, &report->arena, values);
    return true;
}

static void add_condition(Buffer *sql, const char *column, EventChoice choice)
{
    if (choice.event) {
        buffer_format(sql, " WHERE %s", column);
        sql_add(sql, " = ?s", choice.event);
    } else if (choice.pattern) {
        Buffer like = {0};
        for (const char *at = choice.pattern; *at; at++)
            buffer_format(&like, strchr("%_!", *at) ? "!%c" : "%c", *at == '*' ? '%' : *at);
        buffer_format(sql, " WHERE %s", column);
        sql_add(sql, " LIKE ?s ESCAPE '!'", buffer_text(&like));
        buffer_free(&like);
    }
}

static bool read_events(OccupancyReport *report, MYSQL *mysql, EventChoice choice, Problem *problem)
{
    Buffer sql = {0};
    buffer_add(
        &sql, "SELECT a.event, a.capacity, a.confirmed, a.held, e.entered, e.opens_ms, e.closes_ms,"
              " a.waiting, e.cancelled, IF(e.codes, e.codes_expire_ms, NULL),"
              " IF(e.draw_manual AND d.seed IS NULL, e.entries_until_ms, NULL),"
              " o.name, o.capacity, o.confirmed, l.held, o.entered, o.opens_ms, o.closes_ms,"
              " o.reserved, o.reserved_until_ms, " SQL_NOW_MS
              " FROM (SELECT * FROM headcount_availability");
    add_condition(&sql, "event", choice);
    sql_add(&sql,
            " ORDER BY event LIMIT ?n) a JOIN headcount_events e ON e.name = a.event"
            " LEFT JOIN headcount_lotteries d ON d.event_id = e.id"
            " LEFT JOIN headcount_options o ON o.event_id = e.id"
            " LEFT JOIN headcount_option_list l ON l.event = e.name AND l.`option` = o.name"
            " ORDER BY a.event, o.name",
            choice.limit);
    return command_sql_query(mysql, sql, on_event_row, report, problem);
}

static bool on_run_row(char *const *values, void *context, Problem *problem)
{
    (void)problem;
    Arena *arena = &((OccupancyReport *)context)->arena;
    SeatRun *run = ARENA_NEW(arena, SeatRun);
    *run = (SeatRun){arena_copy_text(arena, values[0]), arena_copy_text(arena, values[1]),
                     arena_copy_text(arena, values[2]), arena_copy_text(arena, values[3])};
    list_append(&((OccupancyReport *)context)->hall, arena, run);
    return true;
}

/* The seat may have been taken, or even added, since its run was read. */
static bool on_held_seat_row(char *const *values, void *context, Problem *problem)
{
    (void)problem;
    const List *hall = &((OccupancyReport *)context)->hall;
    int64_t run = sql_number(values[0]);
    char *seats = run < hall->count ? ((SeatRun *)hall->items[run])->seats : "";
    size_t position = (size_t)sql_number(values[1]);
    if (position < strlen(seats))
        seats[position] = sql_number(values[2]) ? SHOWN_HELD : SHOWN_FREE;
    return true;
}

/* A run's stored letters show a held seat as confirmed, so a second query finds the holds. */
static bool read_hall(OccupancyReport *report, MYSQL *mysql, const char *event, Problem *problem)
{
    Buffer runs = {0};
    sql_add(&runs,
            "SELECT u.row_name, SUBSTRING_INDEX(u.labels, '\t', 1),"
            " SUBSTRING_INDEX(u.labels, '\t', -1), u.states FROM headcount_events e"
            " JOIN headcount_runs u ON u.event_id = e.id WHERE e.name = ?s ORDER BY u.run",
            event);
    if (!command_sql_query(mysql, runs, on_run_row, report, problem))
        return false;
    Buffer holds = {0};
    sql_add(&holds,
            "SELECT t.number DIV 1000, t.number MOD 1000, r.expires_ms > " SQL_NOW_MS
            " FROM headcount_events e STRAIGHT_JOIN headcount_taken_seats t ON t.event_id = e.id"
            " STRAIGHT_JOIN headcount_registrations r FORCE INDEX (PRIMARY)"
            " ON r.event_id = t.event_id AND r.seq = t.registration_seq"
            " WHERE e.name = ?s AND e.held > 0 AND r.state = 'held'",
            event);
    return command_sql_query(mysql, holds, on_held_seat_row, report, problem);
}

static bool on_count_row(char *const *values, void *context, Problem *problem)
{
    (void)problem;
    OccupancyReport *report = context;
    report->events_left_out = MAX_OF(sql_number(values[0]) - report->events.count, 0);
    return true;
}

bool occupancy_read(OccupancyReport *report, MYSQL *mysql, EventChoice choice, Problem *problem)
{
    const char *event = choice.event;
    if (event && !text_is_utf8(span_of(event)))
        return command_sql_no_such_event(event, problem);
    if (!read_events(report, mysql, choice, problem))
        return false;
    if (event)
        return report->events.count ? read_hall(report, mysql, event, problem)
                                    : command_sql_no_such_event(event, problem);
    if (report->events.count < choice.limit)
        return true;
    Buffer sql = {0};
    buffer_add(&sql, "SELECT COUNT(*) FROM headcount_events");
    add_condition(&sql, "name", choice);
    return command_sql_query(mysql, sql, on_count_row, report, problem);
}

int64_t occupancy_available(const Occupancy *occupancy)
{
    return occupancy->capacity == NONE
               ? NONE
               : MAX_OF(occupancy->capacity - occupancy->confirmed - occupancy->held, 0);
}
