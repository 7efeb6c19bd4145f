#include "rules/kinds/seats/seat_recount.h"

#include "base/map.h"
#include "rules/kinds/seats/seats.h"
#include "rules/places/recount.h"

typedef struct {
    int64_t all;
    int64_t unblocked;
    int64_t taken;
} SeatCounts;

typedef struct SeatRecount {
    const Need *taken_need;
    const Need *stray_need;
    int64_t with_holder;
    bool has_seat_without_run;
    Numbers unmarked; /* Seats that have a holder, though their run does not say so. */
    List stray;       /* TakenSeatRow: their registration has no places. */
    SeatCounts in_event;
    Map in_classes; /* SeatCounts, by name. */
} SeatRecount;

static void receive_taken(Context *context, const Need *need, const void *row)
{
    SeatRecount *recount = need->owner;
    int64_t seat = ((const TakenSeatRow *)row)->number;
    recount->with_holder++;
    if (!runs_have_seat(need->event, seat))
        recount->has_seat_without_run = true;
    else if (runs_seat_state(need->event, seat) != SEAT_TAKEN)
        numbers_append(&recount->unmarked, &context->arena, seat);
}

static void receive_stray(Context *context, const Need *need, const void *row)
{
    list_append(need->owner, &context->arena,
                arena_clone(&context->arena, row, sizeof(TakenSeatRow)));
}

bool seat_recount_need(Context *context, Event *event)
{
    SeatRecount *recount = EVENT_PART(event, seat_recount);
    bool needs_rows = runs_need_all(context, event);
    needs_rows |= gaps_need(context, event);
    needs_rows |= need_once(context, &recount->taken_need,
                            (Need){NEED_TAKEN_SEATS, .event = event, .receive = receive_taken,
                                   .owner = recount, .is_light = true});
    needs_rows |= need_once(context, &recount->stray_need,
                            (Need){NEED_STRAY_SEATS, .event = event, .receive = receive_stray,
                                   .owner = &recount->stray});
    return needs_rows;
}

static SeatCounts *counts_in_class(Event *event, const char *name)
{
    void **slot = map_slot(&event->seat_recount->in_classes, event->arena, name);
    if (!*slot)
        *slot = ARENA_NEW(event->arena, SeatCounts);
    return *slot;
}

static void count_run(SeatCounts *counts, const RunRow *run)
{
    for (const char *state = run->states; *state; state++) {
        counts->all += *state != SEAT_REMOVED;
        counts->unblocked += *state == SEAT_FREE || *state == SEAT_TAKEN;
        counts->taken += *state == SEAT_TAKEN;
    }
}

/* A seat is freed only if the registration that had it is known to be gone. */
static void mend_holders(Context *context, Event *event, SeatRecount *recount, int64_t places)
{
    recount_mend(event, "seats with a holder", NULL, &recount->with_holder, places);
    recount_mend(event, "seats wrongly free", NULL, &(int64_t){recount->unmarked.count}, 0);
    runs_set_seats(context, event, recount->unmarked, SEAT_TAKEN);
    EACH (TakenSeatRow, seat, recount->stray)
        seats_vacate(context, event, seat->registration_seq, (Numbers){&seat->number, 1});
}

static void mend_classes(Event *event)
{
    EACH (Option, option, options_all(event)) {
        const char *name = option->row.name;
        const SeatCounts *counts = counts_in_class(event, name);
        recount_mend(event, "seats", name, &option->row.class_size, counts->all);
        if (counts->all)
            recount_mend(event, "capacity", name, &option->row.settings.capacity,
                         counts->unblocked);
    }
    options_review(event);
}

/* Tells a row that is missing from a `run_count` that is merely too high. */
static bool has_lost_runs(const Event *event)
{
    List runs = runs_all(event);
    SeatCounts counts = {0};
    EACH (const RunRow, run, runs) {
        if (run->run >= runs.count)
            return true;
        count_run(&counts, run);
    }
    return event->seat_recount->has_seat_without_run ||
           (runs.count < event->row.run_count && counts.all < event->row.seat_count);
}

void seat_recount_apply(Context *context, Event *event)
{
    /* Only a run's own row knows its seats' class and which are blocked. So nothing is mended, and
     * the hall is whole again once that row has been restored. */
    if (has_lost_runs(event)) {
        recount_mend(event, "runs missing", NULL, &(int64_t){0},
                     MAX_OF(event->row.run_count - runs_all(event).count, 1));
        return;
    }
    SeatRecount *recount = event->seat_recount;
    EventRow *row = &event->row;
    int64_t places = row->tally.confirmed + row->tally.held;
    recount_mend(event, "runs", NULL, &row->run_count, runs_all(event).count);
    runs_make_index(context, event);
    recount_mend(event, "wrong indexes of gaps", NULL,
                 &(int64_t){gaps_count_changed(context, event)}, 0);
    mend_holders(context, event, recount, places);
    EACH (const RunRow, run, runs_all(event)) {
        count_run(&recount->in_event, run);
        if (run->option_name)
            count_run(counts_in_class(event, run->option_name), run);
    }
    recount_mend(event, "seats taken", NULL, &recount->in_event.taken, places);
    recount_mend(event, "seats", NULL, &row->seat_count, recount->in_event.all);
    recount_mend(event, "capacity", NULL, &row->settings.capacity, recount->in_event.unblocked);
    mend_classes(event);
}
