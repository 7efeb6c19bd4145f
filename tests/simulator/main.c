/* Plays the same random requests in an orderly and a disorderly world, which must give the same
 * replies, changes and notices.
 *
 *     simulator FIRST_SEED RUNS [SECONDS]
 *
 * With one run, it prints every request and reply. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "rules/places/registrations.h"
#include "rush.h"
#include "world.h"

/* 2030-06-01T08:00:00Z */
#define START_MS INT64_C(1906531200000)

/* Each process makes this many, so that the seed of one that aborts is known. */
#define RUNS_PER_PROCESS 50

typedef struct {
    Arena arena;
    Random random;
    Requests requests;
    World worlds[2];
    List tickets[2][EVENT_COUNT]; /* Those that each world has shown. */
    bool is_verbose;
} Run;

/* See requests_next(). An index that has no ticket makes a forgery. */
static const char *with_tickets(Run *run, int world, const char *text)
{
    for (const char *mark; (mark = strchr(text, '#'));) {
        char *end;
        List shown = run->tickets[world][mark[1] - '0'];
        long index = strtol(mark + strlen("#0."), &end, 10);
        text = arena_format(
            &run->arena, "%.*s%s%s", (int)(mark - text), text,
            index < 0 ? "0123456789ABCDEF0123456789ABCDEF" : (char *)shown.items[index], end);
    }
    return text;
}

static void note_tickets(Run *run, int world, List messages)
{
    EACH (const Message, message, messages) {
        if (!message->ticket)
            continue;
        int event = message->parsed.request.event[1] - '0';
        list_append(&run->tickets[world][event], &run->arena, message->ticket);
        run->requests.events[event].ticket_count = (int)run->tickets[world][event].count;
    }
}

static List messages_of(Run *run, int world, List texts)
{
    List messages = {0};
    EACH (const char, text, texts) {
        Message *message = ARENA_NEW(&run->arena, Message);
        message->json = with_tickets(run, world, text);
        request_parse(&message->parsed, &run->arena, span_of(message->json), "");
        REQUIRE(!message->parsed.rejection);
        list_append(&messages, &run->arena, message);
    }
    return messages;
}

static bool agree(const char *what, const char *orderly, const char *other)
{
    if (text_equals(orderly, other))
        return true;
    size_t start = 0;
    for (size_t i = 0; orderly[i] == other[i]; i++)
        start = orderly[i] == '\n' ? i + 1 : start;
    printf("%s\n  one at a time: %.*s\n  in batches:    %.*s\n", what,
           (int)strcspn(orderly + start, "\n"), orderly + start, (int)strcspn(other + start, "\n"),
           other + start);
    return false;
}

static bool have_agreed(Run *run, const List messages[2])
{
    World *worlds = run->worlds;
    EACH (const Message, message, messages[0]) {
        const Message *other = messages[1].items[message_index];
        if (run->is_verbose)
            printf("%s\n  %s\n", message->json, message->reply ? message->reply : "-");
        if (message->reply && other->reply && !agree(message->json, message->reply, other->reply))
            return false;
    }
    for (int i = 0; i < 2; i++)
        if (worlds[i].fault)
            return !printf("%s, this fails: %s\n", i ? "In batches" : "One at a time",
                           worlds[i].fault);
    for (int i = 0; i < EVENT_COUNT; i++)
        if (!agree("A change", buffer_text(&worlds[0].histories[i]),
                   buffer_text(&worlds[1].histories[i])) ||
            !agree("A notice", buffer_text(&worlds[0].notices[i]),
                   buffer_text(&worlds[1].notices[i])))
            return false;
    return true;
}

/* So that most requests name a registration that exists. */
static void remind_of_registrations(Run *run)
{
    EACH (const StoredEvent, event, run->worlds[0].store.events) {
        if (!stored_event_row(event))
            continue;
        List *names = &run->requests.events[event_number(stored_event_row(event))].registrations;
        names->count = 0;
        EACH (const RegistrationRow, row, event->tables[TABLE_REGISTRATIONS])
            list_append(names, &run->arena, row->name);
    }
}

/* Some bursts have waited in a backlog, which keeps the holds that have ended meanwhile live. */
static void choose_push_times(Run *run, int64_t now_ms)
{
    for (int i = 0; i < EVENT_COUNT; i++) {
        int waited_s = random_percent(&run->random, 30) ? random_below(&run->random, 8) : 0;
        run->worlds[0].pushed_ms[i] = run->worlds[1].pushed_ms[i] = now_ms - waited_s * SECOND_MS;
    }
}

static bool play_texts(Run *run, List texts, int64_t now_ms)
{
    List messages[2];
    if (run->is_verbose)
        printf("At %" PRId64 ":\n", now_ms / 1000);
    for (int i = 0; i < 2; i++) {
        messages[i] = messages_of(run, i, texts);
        run->worlds[i].now_ms = now_ms;
        world_decide(&run->worlds[i], messages[i]);
        note_tickets(run, i, messages[i]);
    }
    return have_agreed(run, messages);
}

static bool play_burst(Run *run, int count, int64_t now_ms)
{
    List texts = {0};
    remind_of_registrations(run);
    choose_push_times(run, now_ms);
    while ((int)texts.count < count)
        list_append(&texts, &run->arena, requests_next(&run->requests, now_ms));
    return play_texts(run, texts, now_ms);
}

static Run new_run(uint64_t seed, bool is_verbose)
{
    return (Run){
        .random = {~seed}, .worlds = {{true}, {false, {seed * 3}}}, .is_verbose = is_verbose};
}

static void free_run(Run *run)
{
    requests_free(&run->requests);
    world_free(&run->worlds[0]);
    world_free(&run->worlds[1]);
    arena_free(&run->arena);
}

static bool play_rush(uint64_t seed, bool is_verbose)
{
    Run run = new_run(seed, is_verbose);
    bool ok = play_texts(&run, rush_requests(&run.arena, &run.random), START_MS);
    free_run(&run);
    return ok;
}

/* A few runs are long enough for a user to get a stored total. */
static int request_count(uint64_t seed)
{
    return seed % 10 ? 400 : 1400;
}

static bool play(uint64_t seed, bool is_verbose)
{
    static const int BURSTS[] = {1, 3, 10, 10, 30, 150};
    Run run = new_run(seed, is_verbose);
    requests_init(&run.requests, &run.arena, seed);
    bool ok = true;
    int64_t now_ms = START_MS;
    for (int left = request_count(seed); ok && left;) {
        int count = BURSTS[random_below(&run.random, COUNT_OF(BURSTS))];
        ok = play_burst(&run, MIN_OF(count, left), now_ms);
        left -= MIN_OF(count, left);
        now_ms += random_below(&run.random, 8) * SECOND_MS;
        if (random_percent(&run.random, 10))
            now_ms += (1 + random_below(&run.random, 2)) * REMEMBER_MS;
    }
    free_run(&run);
    /* The rush is printed only if it fails. */
    return ok && (play_rush(seed, false) || (is_verbose && play_rush(seed, true)));
}

static bool play_apart(uint64_t first, uint64_t count, bool is_verbose)
{
    fflush(stdout);
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (!child) {
        for (uint64_t seed = first; seed < first + count; seed++)
            if (!play(seed, is_verbose))
                exit(EXIT_FAILURE);
        exit(EXIT_SUCCESS);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child);
    return status == 0;
}

static int report_failure(uint64_t seed, uint64_t count)
{
    while (count > 1 && play_apart(seed, 1, false))
        seed++, count--;
    printf("Seed %" PRIu64 " failed. To replay it: ./dev simulate --seed %" PRIu64 "\n", seed,
           seed);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    REQUIRE(argc >= 3);
    setvbuf(stdout, NULL, _IOLBF, 0);
    uint64_t first = strtoull(argv[1], NULL, 10), end = first + strtoull(argv[2], NULL, 10);
    time_t deadline = argc > 3 ? time(NULL) + strtol(argv[3], NULL, 10) : 0;
    uint64_t seed = first;
    int64_t requests = 0;
    while (seed < end && (!deadline || time(NULL) < deadline)) {
        uint64_t count = MIN_OF(end - seed, RUNS_PER_PROCESS);
        if (!play_apart(seed, count, end - first == 1))
            return report_failure(seed, count);
        while (count--)
            requests += request_count(seed++);
    }
    printf("%" PRId64 " requests agree, on the seeds %" PRIu64 " to %" PRIu64 ".\n", requests,
           first, seed - 1);
    return EXIT_SUCCESS;
}
