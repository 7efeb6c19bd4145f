#include "reports/occupancy.h"

#include "base/memory.h"
#include "reports/command_sql.h"
#include "rules/event_settings.h"
#include "store/sql/text.h"

/* The columns that read_events() selects. An event and an option start with the same six. */
enum {
    AT_NAME,
    AT_CAPACITY,
    AT_CONFIRMED,
    AT_HELD,
    AT_ENTERED,
    AT_SALE,
    AT_WAITING,
    AT_OPTION,
    AT_RESERVED = AT_OPTION + AT_SALE + 1,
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
        .sale = arena_copy_text(arena, values[AT_SALE]),
    };
    list_append(list, arena, occupancy);
    return occupancy;
}

static void add_option(Occupancy *event, Arena *arena, char *const *values)
{
    Occupancy *option = add_occupancy(&event->options, arena, values + AT_OPTION);
    option->reserved = sql_number(values[AT_RESERVED]);
    option->reserved_until_ms = sql_number(values[AT_RESERVED_UNTIL]);
    option->is_sale_shown = !text_equals(option->sale, event->sale);
    if (text_equals(event->sale, "cancelled"))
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
        event->is_sale_shown = !text_equals(event->sale, "open");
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
    buffer_add(&sql,
               "SELECT a.event, a.capacity, a.confirmed, a.held, e.entered, s.sale, a.waiting,"
               " o.name, o.capacity, o.confirmed, l.held, o.entered, os.sale,"
               " o.reserved, o.reserved_until_ms, " SQL_NOW_MS
               " FROM (SELECT * FROM headcount_availability");
    add_condition(&sql, "event", choice);
    sql_add(&sql,
            " ORDER BY event LIMIT ?n) a JOIN headcount_events e ON e.name = a.event"
            " JOIN headcount_sales s ON s.event_id = e.id AND NOT s.is_option"
            " LEFT JOIN headcount_options o ON o.event_id = e.id"
            " LEFT JOIN headcount_sales os ON os.event_id = e.id AND os.option_name = o.name"
            " LEFT JOIN headcount_option_list l ON l.event = e.name AND l.`option` = o.name"
            " ORDER BY a.event, o.name",
            choice.limit);
    return command_sql_query(mysql, sql, on_event_row, report, problem);
}

bool occupancy_read(OccupancyReport *report, MYSQL *mysql, EventChoice choice, Problem *problem)
{
    const char *event = choice.event;
    if (event && !text_is_utf8(span_of(event)))
        return command_sql_no_such_event(event, problem);
    if (!read_events(report, mysql, choice, problem))
        return false;
    if (event)
        return report->events.count ? hall_read(&report->hall, &report->arena, mysql, event,
                                                (HallLimits){INT32_MAX, INT32_MAX}, problem)
                                    : command_sql_no_such_event(event, problem);
    if (report->events.count < choice.limit)
        return true;
    Buffer sql = {0};
    buffer_add(&sql, "SELECT COUNT(*) FROM headcount_events");
    add_condition(&sql, "name", choice);
    int64_t count = 0;
    bool ok = command_sql_add_up(mysql, sql, &count, problem);
    report->events_left_out = MAX_OF(count - report->events.count, 0);
    return ok;
}

int64_t occupancy_available(const Occupancy *occupancy)
{
    return occupancy->capacity == NONE
               ? NONE
               : MAX_OF(occupancy->capacity - occupancy->confirmed - occupancy->held, 0);
}

int64_t occupancy_short(const Occupancy *occupancy)
{
    return occupancy->capacity == NONE
               ? 0
               : MAX_OF(occupancy->confirmed + occupancy->held - occupancy->capacity, 0);
}
