#include "reports/archivable.h"

#include "reports/command_sql.h"
#include "store/sql/text.h"
#include "store/tables/registrations.h"

/* A statement counts at most this many rows, so that it ends before the session's read timeout. */
#define COUNTED_ROWS 100000

bool archivable_list(MYSQL *mysql, ArchivablePage page, Arena *arena, List *events,
                     Problem *problem)
{
    Buffer sql = {0};
    sql_add(&sql, "SELECT name, id, last_seq, codes OR seats FROM headcount_events WHERE name > ?s",
            page.after);
    if (page.only)
        sql_add(&sql, " AND name = ?s", page.only);
    sql_add(&sql, " ORDER BY name LIMIT ?i", page.limit);
    *events = (List){0};
    List rows;
    bool ok = command_sql_fetch(mysql, sql, arena, &rows, problem);
    EACH (char *, row, rows) {
        ArchivableEvent event = {row[0], sql_number(row[1]), sql_number(row[2]),
                                 sql_number(row[3])};
        list_append(events, arena, ARENA_CLONE(arena, event));
    }
    return ok;
}

bool archivable_count(MYSQL *mysql, const ArchivableEvent *event, int64_t before_ms,
                      bool takes_sales, int64_t *count, Problem *problem)
{
    *count = 0;
    for (int64_t done_to = 0; done_to < event->last_seq; done_to += COUNTED_ROWS) {
        Buffer sql = {0};
        sql_add(&sql,
                "SELECT COUNT(*) FROM headcount_registrations" BY_KEY
                " WHERE event_id = ?n AND seq > ?n AND seq <= ?n AND created_ms < ?n AND",
                event->id, done_to, done_to + COUNTED_ROWS, before_ms);
        buffer_add(&sql, takes_sales ? IS_FINISHED : IS_ENDED);
        if (!command_sql_add_up(mysql, sql, count, problem))
            return false;
    }
    return true;
}

static bool on_progress_row(char *const *values, void *context, Problem *problem)
{
    (void)problem;
    *(ArchiveProgress *)context = (ArchiveProgress){sql_number(values[0]), sql_number(values[1])};
    return true;
}

bool archivable_read_progress(MYSQL *mysql, ArchiveProgress *progress, Problem *problem)
{
    Buffer sql = {0};
    buffer_add(&sql, "SELECT COALESCE(SUM(o.done_count), 0), COALESCE(SUM(e.version), 0)"
                     " FROM headcount_operations o"
                     " STRAIGHT_JOIN headcount_events e ON e.id = o.event_id"
                     " WHERE o.op = 'archive'");
    return command_sql_query(mysql, sql, on_progress_row, progress, problem);
}
