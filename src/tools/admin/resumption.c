#include "admin/resumption.h"

#include "base/map.h"
#include "producer/entries.h"
#include "protocol/json.h"
#include "protocol/member.h"
#include "queue/keys.h"
#include "queue/scripts.h"
#include "store/client/query.h"
#include "store/epoch.h"
#include "store/sql/text.h"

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

bool resumption_compare(Resumption *resumption, Problem *problem)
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
    void (*visit)(void *, const char *json);
    void *context;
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
    bool ok = query_number(search->mysql, buffer_text(&sql), &event->stored_number, problem);
    buffer_free(&sql);
    return ok ? event : NULL;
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
    if (!is_stored && number > 0)
        search->visit(search->context, json);
    return true;
}

bool resumption_find_lost_changes(Resumption *resumption, void (*visit)(void *, const char *json),
                                  void *context, Problem *problem)
{
    Search search = {resumption->mysql, visit, context};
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
bool resumption_accept(Resumption *resumption, Problem *problem)
{
    return advance_mark(resumption, problem) &&
           run_epoch_task(resumption, EPOCH_RAISE_ANYWAY, problem);
}
