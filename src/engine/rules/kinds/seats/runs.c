#include "rules/kinds/seats/runs.h"

#include <stdlib.h>

#include "base/map.h"
#include "rules/changes.h"

/* When a search lacks a group, it asks ahead for this many times the groups loaded so far. */
#define PREFETCH_GROWTH 4

typedef struct {
    RunRow row; /* First, so that a Run is also its row. Its `states` are the ones below. */
    const RunRow *stored;
    char *states;
    int64_t length;
    Option *price_class;
    Gaps gaps;
    List labels; /* Split on first use. */
} Run;

typedef struct {
    const Need *need;
    Run *runs[GROUP_RUNS];
} Group;

typedef struct Runs {
    const Need *all_need;
    Map groups;
    List all;
} Runs;

static Group *group_at(Event *event, int64_t number)
{
    void **slot = map_number_slot(&EVENT_PART(event, runs)->groups, event->arena, number);
    if (!*slot)
        *slot = ARENA_NEW(event->arena, Group);
    return *slot;
}

static Run *find_run(Event *event, int64_t seat)
{
    int64_t number = seat / MAX_RUN_SEATS;
    return group_at(event, number / GROUP_RUNS)->runs[number % GROUP_RUNS];
}

bool runs_have_seat(Event *event, int64_t seat)
{
    return find_run(event, seat) != NULL;
}

static Run *run_of(Event *event, int64_t seat)
{
    Run *run = find_run(event, seat);
    REQUIRE(run && seat % MAX_RUN_SEATS < run->length);
    return run;
}

/* Moves `start` to the next gap, and returns its length, or 0. */
static int64_t next_gap(const char *states, int64_t *start)
{
    const char free_seat[] = {SEAT_FREE, '\0'};
    *start += (int64_t)strcspn(states + *start, free_seat);
    return (int64_t)strspn(states + *start, free_seat);
}

static Gaps gaps_of(const Run *run)
{
    Gaps gaps = {0};
    for (int64_t start = 0, length; (length = next_gap(run->states, &start)); start += length)
        gaps_add(&gaps, length);
    return gaps;
}

static Run *keep_run(Event *event, RunRow row)
{
    Run *run = ARENA_NEW(event->arena, Run);
    run->row = row;
    run->row.states = run->states = arena_copy_text(event->arena, row.states);
    run->length = (int64_t)strlen(row.states);
    run->price_class = row.option_name ? options_find(event, row.option_name) : NULL;
    run->gaps = gaps_of(run);
    group_at(event, row.run / GROUP_RUNS)->runs[row.run % GROUP_RUNS] = run;
    list_append(&event->runs->all, event->arena, run);
    return run;
}

static void receive_run(Context *context, const Need *need, const void *row)
{
    const RunRow *stored = arena_clone(&context->arena, row, sizeof *stored);
    keep_run(need->event, *stored)->stored = stored;
}

static bool need_group(Context *context, Event *event, int64_t number)
{
    if (event->runs && event->runs->all_need)
        return !event->runs->all_need->is_loaded;
    int64_t first = number * GROUP_RUNS;
    return first < event->stored->run_count &&
           need_once(context, &group_at(event, number)->need,
                     (Need){NEED_RUNS, .event = event, .receive = receive_run, .from = first,
                            .to = first + GROUP_RUNS - 1, .limit = GROUP_RUNS,
                            .least_rows = MIN_OF(event->stored->run_count - first, GROUP_RUNS)});
}

bool runs_need(Context *context, Event *event, Numbers seats)
{
    bool needs_rows = false;
    for (uint32_t i = 0; i < seats.count; i++)
        needs_rows |= need_group(context, event, seats.items[i] / MAX_RUN_SEATS / GROUP_RUNS);
    return needs_rows;
}

char runs_seat_state(Event *event, int64_t seat)
{
    return run_of(event, seat)->states[seat % MAX_RUN_SEATS];
}

Option *runs_seat_class(Event *event, int64_t seat)
{
    return run_of(event, seat)->price_class;
}

const char *runs_seat_row(Event *event, int64_t seat)
{
    return run_of(event, seat)->row.row_name;
}

static List labels_of(Event *event, Run *run)
{
    if (!run->labels.count)
        for (char *rest = arena_copy_text(event->arena, run->row.labels); rest;)
            list_append(&run->labels, event->arena, strsep(&rest, "\t"));
    REQUIRE(run->labels.count == run->length);
    return run->labels;
}

const char *runs_make_name(Arena *arena, const char *row, const char *label)
{
    char *name = arena_alloc(arena, strlen(row) + strlen(label) + 2);
    stpcpy(stpcpy(stpcpy(name, row), "-"), label);
    return name;
}

const char *runs_seat_name(Event *event, int64_t seat)
{
    Run *run = run_of(event, seat);
    return runs_make_name(event->arena, run->row.row_name,
                          labels_of(event, run).items[seat % MAX_RUN_SEATS]);
}

static void update_index(Context *context, Event *event, Run *changed)
{
    int64_t number = changed->row.run / GROUP_RUNS;
    Run *const *runs = group_at(event, number)->runs;
    SET(context, changed->gaps, gaps_of(changed));
    Gaps gaps = {0};
    for (int i = 0; i < GROUP_RUNS; i++)
        if (runs[i] && runs[i]->price_class == changed->price_class)
            gaps_merge(&gaps, runs[i]->gaps);
    gaps_set_group(context, event, changed->price_class, number, gaps);
}

void runs_set_seats(Context *context, Event *event, Numbers seats, char state)
{
    for (uint32_t i = 0; i < seats.count; i++) {
        int64_t seat = seats.items[i];
        Run *run = run_of(event, seat);
        SET(context, run->states[seat % MAX_RUN_SEATS], state);
        if (i + 1 == seats.count || seats.items[i + 1] / MAX_RUN_SEATS != run->row.run)
            update_index(context, event, run);
    }
}

static int64_t best_position(const Run *run, int64_t size, bool leaves_no_lone_seat)
{
    int64_t best = NONE;
    for (int64_t start = 0, length; (length = next_gap(run->states, &start)); start += length) {
        for (int64_t before = 0, after = length - size; after >= 0; before++, after--) {
            int64_t position = start + before;
            if (leaves_no_lone_seat && (before == 1 || after == 1))
                continue;
            if (best == NONE ||
                llabs(2 * position + size - run->length) < llabs(2 * best + size - run->length))
                best = position;
        }
    }
    return best;
}

/* In a rush the next requests will want the groups that follow. */
static void prefetch_groups(Context *context, Event *event, const Option *price_class,
                            int64_t group, int64_t size)
{
    int64_t count = PREFETCH_GROWTH * (int64_t)event->runs->all.count / GROUP_RUNS;
    for (; count > 0 && group != NONE && context_may_prefetch(context); count--) {
        group = gaps_find_group(context, event, price_class, group + 1, size, false);
        if (group != NONE)
            need_group(context, event, group);
    }
}

bool runs_need_best_block(Context *context, Event *event, const Option *price_class, int64_t size,
                          int64_t *first_seat)
{
    int64_t group = gaps_find_group(context, event, price_class, 0, size, true);
    bool leaves_no_lone_seat = group != NONE;
    if (!leaves_no_lone_seat)
        group = gaps_find_group(context, event, price_class, 0, size, false);
    REQUIRE(group != NONE);
    if (need_group(context, event, group)) {
        if (context->has_progressed)
            prefetch_groups(context, event, price_class, group, size);
        return true;
    }
    for (int i = 0; i < GROUP_RUNS; i++) {
        const Run *run = group_at(event, group)->runs[i];
        if (run && run->price_class == price_class &&
            gaps_fit(run->gaps, size, leaves_no_lone_seat)) {
            *first_seat =
                run->row.run * MAX_RUN_SEATS + best_position(run, size, leaves_no_lone_seat);
            return false;
        }
    }
    invariant_broken("the index of gaps agrees with the runs", __FILE__, __LINE__);
}

/* `position` may be outside the run. */
static bool stays_free(const Run *run, int64_t position, Numbers taken)
{
    int64_t seat = run->row.run * MAX_RUN_SEATS + position;
    uint32_t place = numbers_count_below(taken, seat);
    return position >= 0 && position < run->length && run->states[position] == SEAT_FREE &&
           (place == taken.count || taken.items[place] != seat);
}

bool runs_leave_lone_seat(Event *event, Numbers seats)
{
    for (uint32_t start = 0, end; start < seats.count; start = end) {
        const Run *run = run_of(event, seats.items[start]);
        int64_t first = seats.items[start] % MAX_RUN_SEATS;
        end = start + 1;
        while (end < seats.count && seats.items[end] == seats.items[end - 1] + 1 &&
               seats.items[end] % MAX_RUN_SEATS)
            end++;
        int64_t size = end - start;
        bool leaves_one =
            (stays_free(run, first - 1, seats) && !stays_free(run, first - 2, seats)) ||
            (stays_free(run, first + size, seats) && !stays_free(run, first + size + 1, seats));
        if (leaves_one && gaps_fit(run->gaps, size, true))
            return true;
    }
    return false;
}

bool runs_need_last(Context *context, Event *event)
{
    return need_group(context, event, event->row.run_count / GROUP_RUNS);
}

static const char *join_labels(Context *context, List labels)
{
    buffer_clear(&context->scratch);
    EACH (const char, label, labels)
        buffer_format(&context->scratch, label_index ? "\t%s" : "%s", label);
    return context_keep_scratch(context);
}

Numbers runs_add(Context *context, Event *event, const char *row, List labels, Option *price_class)
{
    char *states = arena_alloc(event->arena, labels.count + 1);
    memset(states, SEAT_FREE, labels.count);
    Run *run = keep_run(event, (RunRow){event->row.run_count++, row,
                                        price_class ? price_class->row.name : NULL,
                                        join_labels(context, labels), states});
    update_index(context, event, run);
    Numbers seats = {0};
    for (int64_t position = 0; position < run->length; position++)
        numbers_append(&seats, event->arena, run->row.run * MAX_RUN_SEATS + position);
    return seats;
}

bool runs_is_last_seat(Event *event, int64_t seat)
{
    const char *rest = run_of(event, seat)->states + seat % MAX_RUN_SEATS + 1;
    return !rest[strspn(rest, (char[]){SEAT_REMOVED, '\0'})];
}

Numbers runs_number_after(Event *event, int64_t last_seat, List labels)
{
    Run *run = run_of(event, last_seat);
    List old = labels_of(event, run);
    Numbers seats = {0};
    int64_t position = last_seat % MAX_RUN_SEATS + 1;
    EACH (const char, label, labels) {
        while (position < old.count && strcmp(old.items[position], label) != 0)
            position++;
        if (position == MAX_RUN_SEATS)
            return (Numbers){0};
        numbers_append(&seats, event->arena, run->row.run * MAX_RUN_SEATS + position++);
    }
    return seats;
}

void runs_extend(Context *context, Event *event, Numbers seats, List labels)
{
    int64_t first_seat = seats.items[0] / MAX_RUN_SEATS * MAX_RUN_SEATS;
    Run *run = run_of(event, first_seat);
    run->labels = labels_of(event, run);
    EACH (const char, label, labels)
        if (seats.items[label_index] - first_seat == run->labels.count)
            list_append(&run->labels, event->arena, label);
    run->length = run->labels.count;
    run->row.labels = join_labels(context, run->labels);
    char *states = arena_alloc(event->arena, run->labels.count + 1);
    stpcpy(states, run->states);
    run->row.states = run->states = states;
    runs_set_seats(context, event, seats, SEAT_FREE);
}

bool runs_need_all(Context *context, Event *event)
{
    return need_once(context, &EVENT_PART(event, runs)->all_need,
                     (Need){NEED_ALL_RUNS, .event = event, .receive = receive_run,
                            .least_rows = event->stored->run_count});
}

List runs_all(const Event *event)
{
    return event->runs ? event->runs->all : (List){0};
}

void runs_make_index(Context *context, Event *event)
{
    gaps_clear(event);
    EACH (Run, run, runs_all(event))
        update_index(context, event, run);
}

void runs_write(Context *context, Event *event)
{
    EACH (const Run, run, runs_all(event))
        if (!run->stored || strcmp(run->states, run->stored->states) != 0)
            changes_write_row(context, event, TABLE_RUNS, &run->row, run->stored);
    gaps_write(context, event);
}
