#include "reports/feed_printer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <uv.h>

#include "base/map.h"
#include "base/memory.h"
#include "producer/entries.h"
#include "protocol/member.h"
#include "queue/keys.h"
#include "terminal/command.h"
#include "terminal/stream.h"

#define RECONNECT_PAUSE_MS 1000

typedef struct {
    Producer producer;
    const char *event; /* Or NULL for all. */
    bool as_json;
    EntryPage page;
    Buffer after_id;  /* The last entry that was read. */
    Map last_numbers; /* By event, of the last change that was shown. */
    Buffer out;
    Arena arena;
} Tail;

static bool is_wanted(const Tail *tail, const cJSON *change)
{
    return change && (!tail->event || strcmp(member_text(change, "event"), tail->event) == 0);
}

static void move_to(Tail *tail, const char *id)
{
    buffer_clear(&tail->after_id);
    buffer_add(&tail->after_id, id);
}

/* Moves back from the end, until `count` wanted entries lie ahead. */
static bool find_start(Tail *tail, int64_t count, Problem *problem)
{
    const char *before_id = NULL;
    move_to(tail, BEFORE_ALL_ENTRIES);
    while (entries_read_before(&tail->producer, KEY_CHANGES, before_id, &tail->page, problem)) {
        if (!tail->page.entries.count && !before_id)
            command_warn("the feed is empty so far; the daemon fills it only with feed.enabled");
        if (!tail->page.entries.count)
            return true;
        EACH (const Entry, entry, tail->page.entries) {
            if (count == 0) {
                move_to(tail, entry->id);
                return true;
            }
            cJSON *change = cJSON_Parse(entry->json);
            count -= is_wanted(tail, change);
            cJSON_Delete(change);
            before_id = entry->id;
        }
    }
    return false;
}

/* The feed delivers at least once, and may have been trimmed or switched off in between. */
static bool is_new(Tail *tail, const cJSON *change)
{
    const char *event = member_text(change, "event");
    int64_t number = member_number(change, "number");
    int64_t *last = map_get(&tail->last_numbers, event);
    if (!last) {
        last = ARENA_NEW(&tail->arena, int64_t);
        *last = number - 1;
        *map_slot(&tail->last_numbers, &tail->arena, arena_copy_text(&tail->arena, event)) = last;
    }
    if (number <= *last)
        return false;
    if (number > *last + 1)
        command_warn("the feed lacks changes %" PRId64 " to %" PRId64 " of \"%s\"", *last + 1,
                     number - 1, event);
    /* A new event of that name counts from 1 again. */
    *last = strcmp(member_text(change, "cause"), "delete_event") == 0 ? 0 : number;
    return true;
}

/* `headcount resume` has accepted a database that lost changes, so their numbers come again. */
static void report_gap(Tail *tail, const cJSON *gap)
{
    command_warn("the feed has a gap: the database had gone back, and was accepted at %s. Some "
                 "earlier changes are undone",
                 member_text(gap, "at"));
    arena_free(&tail->arena);
    tail->last_numbers = (Map){0};
}

static void add_member(Buffer *out, const char *before, const cJSON *change, const char *name)
{
    if (!*member_text(change, name))
        return;
    buffer_add(out, before);
    text_add_printable(out, span_of(member_text(change, name)));
}

static void add_registration(Buffer *out, const cJSON *change)
{
    add_member(out, "  ", change, "registration");
    add_member(out, " is ", change, "status");
    if (strcmp(member_text(change, "was"), member_text(change, "status")) != 0)
        add_member(out, ", was ", change, "was");
    int64_t quantity = member_number(change, "quantity");
    buffer_format(out, ", %" PRId64 " place%s", quantity, plural(quantity));
    const cJSON *options = member(change, "options");
    const cJSON *option;
    cJSON_ArrayForEach (option, options) {
        buffer_add(out, option == options->child ? " in " : " and ");
        text_add_printable(out, span_of(cJSON_IsString(option) ? option->valuestring : ""));
    }
}

static void add_for_people(Buffer *out, const cJSON *change)
{
    add_member(out, "", change, "at");
    add_member(out, "  ", change, "event");
    buffer_format(out, " #%" PRId64, member_number(change, "number"));
    add_member(out, "  ", change, "cause");
    if (member(change, "registration"))
        add_registration(out, change);
    if (cJSON_IsNumber(member(change, "available")))
        buffer_format(out, "  (%" PRId64 " available)", member_number(change, "available"));
}

static bool print_page(Tail *tail, Problem *problem)
{
    EACH (const Entry, entry, tail->page.entries) {
        cJSON *change = cJSON_Parse(entry->json);
        bool is_gap = strcmp(member_text(change, "type"), "gap") == 0;
        if (is_gap)
            report_gap(tail, change);
        if (is_gap ? tail->as_json : is_wanted(tail, change) && is_new(tail, change)) {
            if (tail->as_json)
                stream_add_json(&tail->out, entry->json);
            else
                add_for_people(&tail->out, change);
            buffer_add_char(&tail->out, '\n');
        }
        cJSON_Delete(change);
        move_to(tail, entry->id);
    }
    return stream_print(&tail->out, problem);
}

/* Outlasts an outage of Redis, and returns only if it cannot write. */
static void follow(Tail *tail, Problem *problem)
{
    bool was_connected = true;
    do {
        bool is_connected = entries_read_after(&tail->producer, KEY_CHANGES,
                                               buffer_text(&tail->after_id), &tail->page, problem);
        if (!is_connected && was_connected)
            command_warn("%s; trying again", problem->text);
        if (!is_connected)
            uv_sleep(RECONNECT_PAUSE_MS);
        was_connected = is_connected;
    } while (print_page(tail, problem));
}

int feed_printer_run(const RedisConfig *config, const char *event, int64_t count, bool as_json)
{
    Tail tail = {{config}, event, as_json};
    Problem problem;
    command_succeed_on_interrupt();
    if (find_start(&tail, count, &problem))
        follow(&tail, &problem);
    producer_close(&tail.producer);
    entries_free(&tail.page);
    buffer_free(&tail.after_id);
    buffer_free(&tail.out);
    arena_free(&tail.arena);
    return command_fail("%s", problem.text);
}
