/* The scheduler and the choice of `busy` replies, with no server and no clock.
 *
 * An event's name is one letter. A job is written as the events that it names, so "ab" is an `all`
 * over a and b. Jobs are numbered from 1 as they are added. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "rules/limits.h"
#include "worker/busy.h"
#include "worker/selection.h"

typedef struct {
    Scheduler scheduler;
    Arena arena;
    uint64_t added;
    uint64_t now_ms;
    unsigned seed;
} Scene;

static int scene_open(void **state)
{
    *state = memory_zeroed(sizeof(Scene));
    return 0;
}

static int scene_close(void **state)
{
    Scene *scene = *state;
    scheduler_clear(&scene->scheduler);
    const Scheduler empty = {0};
    scene->scheduler.last_batch = scene->scheduler.last_arrival = 0;
    assert_memory_equal(&scene->scheduler, &empty, sizeof empty);
    arena_free(&scene->arena);
    free(scene);
    return 0;
}

static void add(Scene *scene, const char *events)
{
    Buffer json = {0};
    if (events[1]) {
        buffer_add(&json, "{\"id\":\"r\",\"op\":\"all\",\"steps\":[");
        for (const char *event = events; *event; event++)
            buffer_format(&json, "{\"event\":\"%c\"}%s", *event, event[1] ? "," : "]}");
    } else {
        buffer_format(&json, "{\"id\":\"r\",\"event\":\"%s\"}", events);
    }
    Job *job =
        job_parse(++scene->added, (Span){json.bytes, json.length}, "", scene->now_ms * 1000000);
    buffer_free(&json);
    assert_true(!job->parsed.rejection && !job->parsed.refusal);
    scheduler_add(&scene->scheduler, job);
}

static void add_each(Scene *scene, const char *jobs)
{
    char *rest = arena_copy_text(&scene->arena, jobs);
    for (const char *job; (job = strsep(&rest, " "));)
        add(scene, job);
}

static void add_many(Scene *scene, const char *events, size_t count)
{
    while (count--)
        add(scene, events);
}

static BatchSelection *select_as(Scene *scene, BatchSelection wanted)
{
    BatchSelection *selection = ARENA_NEW(&scene->arena, BatchSelection);
    *selection = wanted;
    selection->arena = &scene->arena;
    bool has_selected = selection_make(&scene->scheduler, selection);
    assert_int_equal(has_selected, selection->events.count > 0);
    return selection;
}

static BatchSelection *select_next(Scene *scene)
{
    return select_as(scene, (BatchSelection){0});
}

static BatchSelection *select_due(Scene *scene)
{
    return select_as(scene, (BatchSelection){.takes_due = true});
}

static const char *numbers_of(Scene *scene, List jobs)
{
    const char *text = "";
    EACH (const Job, job, jobs)
        text = arena_format(&scene->arena, "%s%s%d", text, job_index ? " " : "", (int)job->number);
    return text;
}

static BatchSelection *expect_next(Scene *scene, const char *numbers)
{
    BatchSelection *selection = select_next(scene);
    assert_string_equal(numbers_of(scene, selection->jobs), numbers);
    return selection;
}

static void give_back(Scene *scene, const BatchSelection *selection, Hindrance hindrance)
{
    EACH (ScheduledEvent, event, selection->events) {
        scheduler_note_try(&scene->scheduler, event, hindrance, scene->now_ms);
        scheduler_give_back(&scene->scheduler, event, hindrance == HINDRANCE_LOCKED);
    }
}

static void commit(Scene *scene, const BatchSelection *selection)
{
    EACH (Job, job, selection->jobs) {
        scheduler_remove_decided(&scene->scheduler, job);
        job_free(job);
    }
    EACH (ScheduledEvent, event, selection->events)
        selection_note_commit(event, false, 0);
    give_back(scene, selection, HINDRANCE_NONE);
}

static void pass_time(Scene *scene, uint64_t elapsed_ms)
{
    scene->now_ms += elapsed_ms;
    scheduler_tick(&scene->scheduler, scene->now_ms);
}

/* Tries all that can go, now and again after `elapsed_ms`. Only the event a is in the way. */
static void hinder(Scene *scene, Hindrance hindrance, uint64_t elapsed_ms)
{
    for (int try = 0; try < 2; try++) {
        pass_time(scene, try ? elapsed_ms : 50);
        const BatchSelection *selection = select_next(scene);
        EACH (ScheduledEvent, event, selection->events) {
            Hindrance own = *event->name == 'a' ? hindrance : HINDRANCE_NONE;
            scheduler_note_try(&scene->scheduler, event, own, scene->now_ms);
            scheduler_give_back(&scene->scheduler, event, own == HINDRANCE_LOCKED);
        }
    }
}

static List take_busy(Scene *scene)
{
    return busy_take_jobs(&scene->scheduler, &scene->arena, 0, scene->now_ms);
}

static void free_jobs(List jobs)
{
    EACH (Job, job, jobs)
        job_free(job);
}

static void expect_busy(Scene *scene, const char *numbers)
{
    List jobs = take_busy(scene);
    assert_string_equal(numbers_of(scene, jobs), numbers);
    free_jobs(jobs);
}

static void an_event_is_in_one_batch_at_a_time(void **state)
{
    Scene *scene = *state;
    add_each(scene, "a b a");
    const BatchSelection *first = expect_next(scene, "1 3 2");
    add_each(scene, "a c b");
    commit(scene, expect_next(scene, "5"));
    expect_next(scene, "");
    commit(scene, first);
    commit(scene, expect_next(scene, "4 6"));
    assert_null(scene->scheduler.by_name);
}

static void a_cart_is_neither_overtaken_nor_left_behind(void **state)
{
    Scene *scene = *state;
    add(scene, "a");
    const BatchSelection *first = expect_next(scene, "1");
    add_each(scene, "b aba b c");
    commit(scene, expect_next(scene, "2 5"));
    expect_next(scene, "");
    commit(scene, first);
    commit(scene, expect_next(scene, "3 4"));
}

static void a_cart_overtakes_nobody(void **state)
{
    Scene *scene = *state;
    add_each(scene, "a b ab a");
    commit(scene, expect_next(scene, "1 2 3 4"));
}

static void jobs_that_were_not_decided_are_next_again(void **state)
{
    Scene *scene = *state;
    add_each(scene, "a ab");
    const BatchSelection *failed = expect_next(scene, "1 2");
    add(scene, "b");
    give_back(scene, failed, HINDRANCE_NONE);
    commit(scene, expect_next(scene, "1 2 3"));
}

static void a_busy_event_goes_alone_while_quiet_ones_gather(void **state)
{
    Scene *scene = *state;
    add(scene, "a");
    add_many(scene, "b", 64);
    add(scene, "c");
    const BatchSelection *busy = select_as(scene, (BatchSelection){.spares_quiet = true});
    assert_true(busy->jobs.count == 64 && busy->events.count == 1 && !busy->is_shared);
    commit(scene, busy);
    assert_int_equal(select_as(scene, (BatchSelection){.spares_quiet = true})->events.count, 0);
    const BatchSelection *quiet = expect_next(scene, "1 66");
    assert_true(quiet->is_shared);
    commit(scene, quiet);
}

static void a_batch_is_bounded_and_a_backlog_takes_turns(void **state)
{
    Scene *scene = *state;
    size_t most_carts = BATCH_WEIGHT * STEPS_PER_WEIGHT / 8;
    add_many(scene, "aaaaaaaa", 2 * most_carts);
    add(scene, "b");
    const BatchSelection *first = select_next(scene);
    assert_in_range(first->jobs.count, 2, most_carts);
    commit(scene, first);
    commit(scene, expect_next(scene, arena_format(&scene->arena, "%d", (int)scene->added)));
}

static void a_due_event_goes_without_jobs(void **state)
{
    Scene *scene = *state;
    scheduler_mark_due(&scene->scheduler, "a");
    scheduler_mark_due(&scene->scheduler, "a");
    const BatchSelection *selection = select_due(scene);
    assert_int_equal(selection->events.count, 1);
    commit(scene, selection);
    assert_null(scene->scheduler.by_name);
}

static void mark_many_due(Scene *scene, int count)
{
    for (int i = 0; i < count; i++)
        scheduler_mark_due(&scene->scheduler, arena_format(&scene->arena, "due %d", i));
}

static void a_job_waits_behind_no_due_event(void **state)
{
    Scene *scene = *state;
    mark_many_due(scene, 2 * BATCH_WEIGHT);
    scheduler_mark_due(&scene->scheduler, "b");
    add_each(scene, "a b");
    assert_int_equal(scene->scheduler.due_count, 2 * BATCH_WEIGHT);
    const BatchSelection *selection = expect_next(scene, "1 2");
    assert_int_equal(selection->events.count, 2);
    commit(scene, selection);
}

static void unfinished_events_go_on_in_halves_until_each_is_alone(void **state)
{
    Scene *scene = *state;
    mark_many_due(scene, 8);
    static const uint32_t COUNTS[] = {8, 4, 4, 2, 2, 2, 2, 1, 1};
    for (size_t i = 0; i < COUNT_OF(COUNTS); i++) {
        const BatchSelection *selection = select_due(scene);
        assert_int_equal(selection->events.count, COUNTS[i]);
        assert_int_equal(selection->is_shared, COUNTS[i] > 1);
        EACH (ScheduledEvent, event, selection->events)
            selection_note_commit(event, true, selection->events.count);
        give_back(scene, selection, HINDRANCE_UNFINISHED);
    }
}

static void a_parked_event_goes_only_to_wait_or_after_a_pause(void **state)
{
    Scene *scene = *state;
    add(scene, "a");
    give_back(scene, expect_next(scene, "1"), HINDRANCE_LOCKED);
    add_each(scene, "ab c");
    commit(scene, expect_next(scene, "3"));
    const BatchSelection *waiting = select_as(scene, (BatchSelection){.waits = true});
    assert_string_equal(numbers_of(scene, waiting->jobs), "1 2");
    give_back(scene, waiting, HINDRANCE_LOCKED);
    pass_time(scene, 49);
    expect_next(scene, "");
    pass_time(scene, 1);
    commit(scene, expect_next(scene, "1 2"));
}

static bool holds_job(const BatchSelection *selection, uint64_t number)
{
    EACH (const Job, job, selection->jobs)
        if (job->number == number)
            return true;
    return false;
}

static void halving_singles_out_any_job_in_few_batches(void **state)
{
    Scene *scene = *state;
    for (uint64_t place = 1; place <= 256; place += 51) {
        uint64_t guilty = scene->added + place;
        add_many(scene, "a", 256);
        int batches = 0;
        for (; scene->scheduler.job_count; batches++) {
            const BatchSelection *selection = select_next(scene);
            if (selection->jobs.count > 1 && holds_job(selection, guilty)) {
                selection_halve(selection);
                give_back(scene, selection, HINDRANCE_NONE);
            } else {
                commit(scene, selection);
            }
        }
        assert_in_range(batches, 9, 2 * 8 + 1);
    }
}

static void a_short_lock_turns_nobody_away(void **state)
{
    Scene *scene = *state;
    add_each(scene, "ab b");
    add_many(scene, "a", WINDOW_JOBS);
    hinder(scene, HINDRANCE_LOCKED, 800);
    expect_busy(scene, "");
}

static void a_long_lock_turns_away_those_that_have_waited_long(void **state)
{
    Scene *scene = *state;
    add(scene, "a");
    hinder(scene, HINDRANCE_LOCKED, 9000);
    expect_busy(scene, "");
    add(scene, "a");
    hinder(scene, HINDRANCE_LOCKED, 1000);
    expect_busy(scene, "1");
}

static void only_the_carts_that_hold_up_others_make_way(void **state)
{
    Scene *scene = *state;
    add_each(scene, "a ab ab ac ac bd d");
    hinder(scene, HINDRANCE_LOCKED, 1000);
    expect_busy(scene, "3 2");
    commit(scene, expect_next(scene, "6 7"));
}

static void a_stuck_event_is_remembered_from_one_claim_to_the_next(void **state)
{
    Scene *scene = *state;
    add_many(scene, "a", WINDOW_JOBS / 2);
    hinder(scene, HINDRANCE_LOCKED, 1000);
    for (int claim = 0; claim < 2; claim++) {
        free_jobs(take_busy(scene));
        assert_int_equal(scene->scheduler.job_count, 0);
        pass_time(scene, 1000); /* The replies and the next claim may take this long. */
        add_many(scene, "a", WINDOW_JOBS / 2);
        expect_busy(scene, ""); /* The lock may have gone, which takes one try to find out. */
        give_back(scene, select_next(scene), HINDRANCE_LOCKED);
    }
    free_jobs(take_busy(scene));
    pass_time(scene, 2000);
    assert_null(scene->scheduler.by_name);
}

static void an_event_at_its_own_work_loses_only_the_newest_of_a_pile(void **state)
{
    Scene *scene = *state;
    add_each(scene, "a a");
    hinder(scene, HINDRANCE_UNFINISHED, 60000);
    expect_busy(scene, "");
    give_back(scene, expect_next(scene, "1"), HINDRANCE_UNFINISHED);
    add_many(scene, "a", WINDOW_JOBS);
    List jobs = take_busy(scene);
    size_t kept = scene->scheduler.job_count;
    assert_in_range(kept, 2, WINDOW_JOBS / 2 - 1);
    EACH (const Job, job, jobs)
        assert_true(job->number > kept);
    free_jobs(jobs);
}

static unsigned random_below(Scene *scene, unsigned bound)
{
    return (unsigned)rand_r(&scene->seed) % bound;
}

static void add_random_job(Scene *scene)
{
    char events[4] = "";
    for (unsigned i = random_below(scene, 3) ? 1 : 3; i--;)
        events[i] = (char)('a' + random_below(scene, 26));
    add(scene, events);
}

/* `decided` has the number of each event's latest job. */
static void commit_in_order(Scene *scene, const BatchSelection *selection, uint64_t *decided)
{
    EACH (const Job, job, selection->jobs) {
        EACH (const Request, part, job->parsed.request.leaves) {
            assert_true(decided[*part->event - 'a'] <= job->number);
            decided[*part->event - 'a'] = job->number;
        }
    }
    commit(scene, selection);
}

typedef struct Open {
    const BatchSelection *selection;
    const struct Open *earlier;
    bool is_followed, has_ended, has_committed;
} Open;

/* A follower can fail at any time, and commits only after the batch before it. */
static void end_at_random(Scene *scene, Open *open, uint64_t *decided)
{
    unsigned ending = random_below(scene, 6);
    bool may_commit = !open->earlier || open->earlier->has_committed;
    if (ending >= 2 && !may_commit && !open->earlier->has_ended)
        return;
    open->has_ended = true;
    open->has_committed = ending >= 2 && may_commit;
    if (ending == 0)
        selection_halve(open->selection);
    if (open->has_committed)
        commit_in_order(scene, open->selection, decided);
    else
        give_back(scene, open->selection,
                  ending == 1 && may_commit ? HINDRANCE_LOCKED : HINDRANCE_NONE);
}

static bool is_doomed(const Open *open)
{
    for (; open && !open->has_committed; open = open->earlier)
        if (open->has_ended)
            return true;
    return false;
}

static Open *start_at_random(Scene *scene, Open *other)
{
    unsigned kind = random_below(scene, 8);
    Open *open = ARENA_NEW(&scene->arena, Open);
    BatchSelection wanted = {.waits = kind == 0, .takes_due = kind == 1};
    if (kind > 4 && other && !other->has_ended && !other->is_followed && !is_doomed(other)) {
        other->is_followed = true;
        open->earlier = other;
        wanted.follows = other->selection;
    }
    open->selection = select_as(scene, wanted);
    return open;
}

static void every_job_ends_in_its_turn_whatever_becomes_of_the_batches(void **state)
{
    Scene *scene = *state;
    uint64_t decided[26] = {0};
    Open *open[4] = {0};
    for (int step = 0; step < 30000; step++) {
        bool is_draining = step >= 20000;
        Open **slot = &open[random_below(scene, COUNT_OF(open))];
        if (!is_draining && random_below(scene, 2))
            add_random_job(scene);
        if (!is_draining && !random_below(scene, 50))
            scheduler_mark_due(&scene->scheduler, "a");
        if (*slot && !(*slot)->has_ended)
            end_at_random(scene, *slot, decided);
        else
            *slot = start_at_random(scene, open[random_below(scene, COUNT_OF(open))]);
        pass_time(scene, random_below(scene, 40));
        if (!is_draining)
            free_jobs(take_busy(scene));
    }
    assert_null(scene->scheduler.by_name);
}

/* A request about an order, which names no event itself. */
static Job *add_for_order(Scene *scene)
{
    Job *job =
        job_parse(++scene->added, span_of("{\"id\":1,\"op\":\"get_order\",\"order\":1}"), "", 0);
    scheduler_add(&scene->scheduler, job);
    return job;
}

static void give_events(Scene *scene, Job *job, const char *events)
{
    List names = {0};
    for (; *events; events++)
        list_append(&names, &scene->arena, arena_copy(&scene->arena, events, 1));
    scheduler_add_events(&scene->scheduler, job, names, names.count);
}

static void an_order_joins_its_events_by_its_arrival(void **state)
{
    Scene *scene = *state;
    Job *order = add_for_order(scene);
    add(scene, "a");
    const BatchSelection *overtaking = expect_next(scene, "2");
    add_each(scene, "a b");
    give_events(scene, order, "ab");
    assert_ptr_equal(scheduler_oldest_job(overtaking->events.items[0]), order);
    expect_next(scene, "");
    give_back(scene, overtaking, HINDRANCE_NONE);
    const BatchSelection *again = select_next(scene);
    assert_int_equal(again->jobs.count, 4);
    assert_ptr_equal(again->jobs.items[0], order);
    commit(scene, again);
}

static void an_order_weighs_its_parts_even_in_one_event(void **state)
{
    Scene *scene = *state;
    char parts[MAX_ORDER_PARTS + 1] = "";
    memset(parts, 'a', MAX_ORDER_PARTS);
    for (int i = 0; i < 50; i++)
        give_events(scene, add_for_order(scene), parts);
    const BatchSelection *selection = select_next(scene);
    assert_in_range(selection->jobs.count, 30, BATCH_WEIGHT * STEPS_PER_WEIGHT / MAX_ORDER_PARTS);
    commit(scene, selection);
}

static void the_follower_of_a_crowd_takes_the_quiet_events_too(void **state)
{
    Scene *scene = *state;
    add_many(scene, "ab", 40);
    add_many(scene, "cd", 40);
    const BatchSelection *crowd = select_next(scene);
    assert_true(selection_is_crowd(crowd));
    add_each(scene, "ab e");
    const BatchSelection *follower = select_as(scene, (BatchSelection){.follows = crowd});
    assert_string_equal(numbers_of(scene, follower->jobs), "82 81");
    commit(scene, crowd);
    commit(scene, follower);
}

#define SCENE_TEST(test) cmocka_unit_test_setup_teardown(test, scene_open, scene_close)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(an_event_is_in_one_batch_at_a_time),
        SCENE_TEST(a_cart_is_neither_overtaken_nor_left_behind),
        SCENE_TEST(a_cart_overtakes_nobody),
        SCENE_TEST(an_order_joins_its_events_by_its_arrival),
        SCENE_TEST(an_order_weighs_its_parts_even_in_one_event),
        SCENE_TEST(the_follower_of_a_crowd_takes_the_quiet_events_too),
        SCENE_TEST(jobs_that_were_not_decided_are_next_again),
        SCENE_TEST(a_busy_event_goes_alone_while_quiet_ones_gather),
        SCENE_TEST(a_batch_is_bounded_and_a_backlog_takes_turns),
        SCENE_TEST(a_due_event_goes_without_jobs),
        SCENE_TEST(a_job_waits_behind_no_due_event),
        SCENE_TEST(unfinished_events_go_on_in_halves_until_each_is_alone),
        SCENE_TEST(a_parked_event_goes_only_to_wait_or_after_a_pause),
        SCENE_TEST(halving_singles_out_any_job_in_few_batches),
        SCENE_TEST(a_short_lock_turns_nobody_away),
        SCENE_TEST(a_long_lock_turns_away_those_that_have_waited_long),
        SCENE_TEST(only_the_carts_that_hold_up_others_make_way),
        SCENE_TEST(a_stuck_event_is_remembered_from_one_claim_to_the_next),
        SCENE_TEST(an_event_at_its_own_work_loses_only_the_newest_of_a_pile),
        SCENE_TEST(every_job_ends_in_its_turn_whatever_becomes_of_the_batches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
