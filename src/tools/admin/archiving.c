/* The daemon answers an `archive` only at its end, so meanwhile this watches the database for signs
 * of progress. */
#include "admin/archiving.h"

#include <inttypes.h>

#include "producer/client.h"
#include "protocol/json.h"
#include "reports/archivable.h"
#include "reports/command_sql.h"
#include "rules/limits.h"
#include "store/sql/text.h"
#include "terminal/stream.h"

typedef struct {
    ArchiveOptions options;
    MYSQL *mysql;
    RetryingClient client;
    ArchiveProgress progress;
    int64_t registration_count, event_count; /* Of the events that are done. */
    int64_t events_with_items;
} Archiving;

static void show_progress(const Archiving *archiving, int64_t under_way)
{
    if (stream_is_terminal(stderr))
        fprintf(stderr, "\r%" PRId64 " registrations so far, and %" PRId64 " events done%s",
                archiving->registration_count + under_way, archiving->event_count,
                ERASE_REST_OF_LINE);
}

static bool has_progressed(void *context)
{
    Archiving *archiving = context;
    int64_t mark = archiving->progress.mark;
    if (!archivable_read_progress(archiving->mysql, &archiving->progress, &(Problem){0}))
        return false;
    show_progress(archiving, archiving->progress.removed);
    return archiving->progress.mark != mark;
}

static void count_event(Archiving *archiving, int64_t registration_count)
{
    archiving->registration_count += registration_count;
    archiving->event_count++;
    show_progress(archiving, 0);
}

static bool on_archived(const Answer *answer, void *context, Problem *problem)
{
    if (answer_has_status(answer, "unknown_event"))
        return true;
    count_event(context, member_number(answer->json, "archived"));
    return answer_check_ok(answer, problem);
}

static bool add_event(Archiving *archiving, const ArchivableEvent *event, Problem *problem)
{
    bool takes_sales = archiving->options.takes_sales && !event->has_items;
    archiving->events_with_items += event->has_items;
    if (archiving->options.is_dry_run) {
        int64_t count;
        if (!archivable_count(archiving->mysql, event, archiving->options.before_ms, takes_sales,
                              &count, problem))
            return false;
        count_event(archiving, count);
        return true;
    }
    Buffer *message = client_add(&archiving->client, "archive", event->name);
    json_time(message, "before", archiving->options.before_ms);
    json_boolean(message, "sales", takes_sales);
    buffer_add_char(message, '}');
    return true;
}

static bool check_named_event(const Archiving *archiving, List events, Problem *problem)
{
    if (!events.count)
        return command_sql_no_such_event(archiving->options.only_event, problem);
    const ArchivableEvent *event = events.items[0];
    return !(archiving->options.takes_sales && event->has_items) ||
           problem_set(problem, "sales of codes or seats cannot be archived: leave out --sales");
}

static bool archive_page(Archiving *archiving, List events, Problem *problem)
{
    if (archiving->options.only_event && !check_named_event(archiving, events, problem))
        return false;
    EACH (const ArchivableEvent, event, events)
        if (!add_event(archiving, event, problem))
            return false;
    Problem cause;
    return client_ask(&archiving->client, on_archived, archiving, &cause) ||
           problem_set(problem, "%s; run this again to archive the rest", cause.text);
}

static bool archive_events(Archiving *archiving, Problem *problem)
{
    Buffer after = {0};
    bool ok = true;
    for (bool has_more = true; has_more;) {
        ArchivablePage page = {archiving->options.only_event, buffer_text(&after),
                               MAX_PENDING_REQUESTS};
        Arena arena = {0};
        List events;
        ok = archivable_list(archiving->mysql, page, &arena, &events, problem) &&
             archive_page(archiving, events, problem);
        has_more = ok && events.count == MAX_PENDING_REQUESTS;
        buffer_clear(&after);
        if (has_more)
            buffer_add(&after, ((const ArchivableEvent *)list_last(events))->name);
        arena_free(&arena);
    }
    buffer_free(&after);
    return ok;
}

static bool check_age(const Archiving *archiving, Problem *problem)
{
    int64_t now_ms;
    return query_number(archiving->mysql, "SELECT " SQL_NOW_MS, &now_ms, problem) &&
           (archiving->options.before_ms <= now_ms - REMEMBER_MS ||
            problem_set(problem, "--before must be at least 7 days ago"));
}

static bool print_summary(const Archiving *archiving, Problem *problem)
{
    Buffer out = {0};
    buffer_format(&out, "%" PRId64 " registration%s %s in %" PRId64 " event%s",
                  archiving->registration_count, plural(archiving->registration_count),
                  archiving->options.is_dry_run ? "would be archived" : "archived",
                  archiving->event_count, plural(archiving->event_count));
    if (archiving->options.takes_sales && archiving->events_with_items)
        buffer_format(&out, "; sales stay in %" PRId64 " with codes or seats",
                      archiving->events_with_items);
    buffer_add_char(&out, '\n');
    return stream_print(&out, problem);
}

bool archiving_run(const Config *config, const ArchiveOptions *options, Problem *problem)
{
    /* A replica could be behind with the progress. */
    SessionKind kind = options->is_dry_run ? SESSION_READER : SESSION_WRITER;
    Session session;
    if (!command_sql_open(&session, &config->database, kind, problem))
        return false;
    Archiving archiving = {*options, session.mysql};
    client_init(&archiving.client, &config->redis, options->patience_ms);
    archiving.client.has_progressed = has_progressed;
    bool ok = check_age(&archiving, problem) && archive_events(&archiving, problem);
    client_close(&archiving.client);
    mysql_close(session.mysql);
    stream_erase_progress();
    return ok && print_summary(&archiving, problem);
}
