#include "admin/resumption.h"

#include <inttypes.h>
#include <stdlib.h>
#include <uv.h>

#include "base/clock.h"
#include "base/map.h"
#include "producer/entries.h"
#include "protocol/json.h"
#include "protocol/member.h"
#include "queue/keys.h"
#include "queue/scripts.h"
#include "reports/command_sql.h"
#include "store/epoch.h"
#include "store/sql/text.h"
#include "terminal/command.h"
#include "terminal/stream.h"

/* Longer than the lease of a daemon that has crashed. */
#define LEASE_PATIENCE_MS 6000
#define POLL_MS 50

typedef struct {
    Producer *producer;
    MYSQL *mysql;
    QueueOverview queue; /* These two are what compare() last found. */
    MarkCheck check;
} Resumption;

static bool run_epoch_task(Resumption *resumption, EpochAction action, Problem *problem)
{
    EpochTask task;
    Failure failure;
    epoch_task_init(&task, action, resumption->queue.id, mark_parse(resumption->queue.mark));
    if (!task_execute_blocking(&task.task, resumption->mysql, &failure))
        return problem_set(problem, "database: %s", failure.problem.text);
    resumption->check = task.check;
    return true;
}

static bool compare(Resumption *resumption, Problem *problem)
{
    return producer_inspect(resumption->producer, &resumption->queue, problem) &&
           run_epoch_task(resumption, EPOCH_ONLY_CHECK, problem);
}

/* How far the search has got in one event's changes. */
typedef struct {
    int64_t stored_number; /* Of its last change in the database, or 0 if the event is not there. */
    int64_t visited_number; /* The lowest so far. Any from there on is a repeat. */
} EventSearch;

typedef struct {
    MYSQL *mysql;
    int64_t lost_count;
    Map events;
    Arena arena;
    bool has_met_gap;
} Search;

static EventSearch *find_event(Search *search, const char *name, Problem *problem)
{
    EventSearch *event = map_get(&search->events, name);
    if (event)
        return event;
    event = ARENA_NEW(&search->arena, EventSearch);
    event->visited_number = INT64_MAX;
    *map_slot(&search->events, &search->arena, arena_copy_text(&search->arena, name)) = event;
    Buffer sql = {0};
    sql_add(&sql, "SELECT last_change FROM headcount_events WHERE name=?s", name);
    return command_sql_add_up(search->mysql, sql, &event->stored_number, problem) ? event : NULL;
}

static bool judge_change(Search *search, const cJSON *change, const char *json, Problem *problem)
{
    search->has_met_gap = text_equals(member_text(change, "type"), "gap");
    EventSearch *event = find_event(search, member_text(change, "event"), problem);
    int64_t number = member_number(change, "number");
    if (!event || number >= event->visited_number)
        return event;
    bool is_stored = event->stored_number
                         ? number <= event->stored_number
                         : text_equals(member_text(change, "cause"), "delete_event");
    event->visited_number = is_stored ? 0 : number;
    if (is_stored || number <= 0)
        return true;
    if (!search->lost_count++)
        puts("It lacks these changes of the feed, newest first:");
    return stream_print_json_line(json, problem);
}

/* Goes back to the feed's last gap. It cannot tell of an event that was both deleted and made again
 * since. */
static bool print_lost_changes(Resumption *resumption, int64_t *count, Problem *problem)
{
    Search search = {resumption->mysql};
    EntryPage page = {0};
    const char *before_id = NULL;
    bool ok;
    do {
        ok = entries_read_before(resumption->producer, KEY_CHANGES, before_id, &page, problem);
        for (uint32_t i = 0; ok && i < page.entries.count && !search.has_met_gap; i++) {
            const Entry *entry = page.entries.items[i];
            cJSON *change = cJSON_Parse(entry->json);
            ok = judge_change(&search, change, entry->json, problem);
            cJSON_Delete(change);
            before_id = entry->id;
        }
    } while (ok && page.entries.count && !search.has_met_gap);
    entries_free(&page);
    arena_free(&search.arena);
    *count = search.lost_count;
    return ok;
}

/* By its digest, because the daemon's account has no EVAL. */
static redisReply *call_script(Producer *producer, const char *digest, const char *old_mark,
                               const char *new_mark, const char *gap, Problem *problem)
{
    static const char *const KEYS[] = {KEY_LEASE, KEY_STATE, KEY_CHANGES, KEY_SCRATCH};
    Arena arena = {0};
    Span words[] = {span_of("EVALSHA"),      span_of(digest),   span_of("4"),
                    [7] = span_of(old_mark), span_of(new_mark), span_of(gap)};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        words[3 + i] = span_of(arena_format(&arena, "%s%s", producer->config->prefix, KEYS[i]));
    redisReply *reply = producer_call(producer, words, COUNT_OF(words), problem);
    arena_free(&arena);
    return reply;
}

static bool advance_mark(Resumption *resumption, Problem *problem)
{
    const Span load[] = {span_of("SCRIPT"), span_of("LOAD"), span_of(scripts_source("resume.lua"))};
    redisReply *digest = producer_call(resumption->producer, load, COUNT_OF(load), problem);
    if (!digest)
        return false;
    Buffer mark = {0}, gap = {0};
    mark_format(&(Mark){resumption->check.expected.epoch + 1}, &mark);
    buffer_add(&gap, "{\"type\":\"gap\"");
    json_time(&gap, "at", resumption->check.now_ms);
    buffer_add_char(&gap, '}');
    redisReply *reply = call_script(resumption->producer, digest->str, resumption->queue.mark,
                                    buffer_text(&mark), buffer_text(&gap), problem);
    bool ok = reply && (reply->integer || problem_set(problem, "a daemon has just taken the lease, "
                                                               "so nothing was done: try again"));
    freeReplyObject(reply);
    freeReplyObject(digest);
    buffer_free(&mark);
    buffer_free(&gap);
    return ok;
}

/* The mark moves first, to an epoch that no database has. So no daemon works before the feed has
 * its gap, and a failure in between leaves them halted. */
static bool accept_database(Resumption *resumption, Problem *problem)
{
    return advance_mark(resumption, problem) &&
           run_epoch_task(resumption, EPOCH_RAISE_ANYWAY, problem);
}

static bool is_behind(const Resumption *resumption)
{
    return mark_check_standing(&resumption->check) == STANDING_BEHIND;
}

/* If the database is behind, this waits until no daemon holds the lease. A daemon on this database
 * soon notices the same and lets go, so one that keeps the lease must be on another. */
static bool compare_without_holder(Resumption *resumption, Problem *problem)
{
    int64_t deadline_ms = clock_steady_ms() + LEASE_PATIENCE_MS;
    while (compare(resumption, problem)) {
        if (!is_behind(resumption) || !*resumption->queue.daemon)
            return true;
        if (clock_steady_ms() > deadline_ms)
            return problem_set(problem,
                               "the daemon %s is at work on another database than this command's. "
                               "To give that one up, stop the daemon first",
                               resumption->queue.daemon);
        uv_sleep(POLL_MS);
    }
    return false;
}

static bool print_loss(Resumption *resumption, const char *database, Problem *problem)
{
    printf("The database \"%s\" %s.\n", database,
           resumption->check.found.epoch
               ? "lacks commits that were answered"
               : "is another one than this queue has used, or is older than the queue");
    int64_t count = 0;
    if (!print_lost_changes(resumption, &count, problem))
        return false;
    if (count)
        printf("That is %" PRId64 " change%s. What was granted in them can be granted again.\n",
               count, plural(count));
    else
        puts("The feed does not show what is lost. Whatever that granted can be granted again.");
    return fflush(stdout) == 0 ||
           problem_set(problem, "cannot print the loss, so nothing was done");
}

static int conclude_sound(const Resumption *resumption)
{
    puts("The database has all that the queue has answered, so there is nothing to resume.");
    if (*resumption->queue.halt)
        puts("If a daemon stays halted, its settings name another database than this command's.");
    return EXIT_SUCCESS;
}

static int resume_with(Resumption *resumption, const char *database, bool is_dry)
{
    Problem problem;
    if (!compare_without_holder(resumption, &problem))
        return command_fail("%s", problem.text);
    if (!is_behind(resumption))
        return conclude_sound(resumption);
    if (!print_loss(resumption, database, &problem) ||
        (!is_dry && !accept_database(resumption, &problem)))
        return command_fail("%s", problem.text);
    puts(is_dry ? "Nothing was done. Without --dry-run, the database is accepted as it is."
                : "The database is accepted as it is, and a daemon on it goes on.");
    return EXIT_SUCCESS;
}

int resumption_run(const Config *config, bool is_dry_run)
{
    Session session;
    Problem problem;
    if (!command_sql_open(&session, &config->database, SESSION_WRITER, &problem))
        return command_fail("%s", problem.text);
    Producer producer = {.config = &config->redis};
    int status =
        resume_with(&(Resumption){&producer, session.mysql}, config->database.name, is_dry_run);
    mysql_close(session.mysql);
    producer_close(&producer);
    return status;
}
