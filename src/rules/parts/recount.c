#include "rules/parts/recount.h"

#include "base/map.h"
#include "rules/changes.h"
#include "rules/parts/lanes.h"
#include "rules/kinds/seats/seats.h"
#include "rules/parts/users.h"

/* The rows that one round counts, so that no statement looks like a server that has gone silent. */
#define ROUND_ROWS 100000

/* Events of up to this many rows share a statement. */
#define FEW_ROWS 500

#define SLOW_ROWS 20000

typedef struct {
    Tally tally;
    int64_t entered;
    int64_t seats;
    int64_t unblocked_seats;
} Counted;

typedef struct Recount {
    const Need *counts;
    const Need *code_counts;
    const Need *waiter_count;
    const Need *taken_seats_need;
    const Need *stray_seats_need;
    bool is_applied;

    Counted event;
    Map options; /* Counted, by name. */
    int64_t waiting;
    int64_t wishes;
    SumsRow waiters, codes;
    int64_t seats_with_holder;
    Numbers unmarked_seats; /* Somebody has them, but their runs do not say so. */
    List stray_seats;       /* TakenSeatRow. */
    List differences;
} Recount;

bool recount_is_slow(const Event *event)
{
    return event->row.last_seq + event->row.last_code > SLOW_ROWS;
}

static Counted *counted_in(Event *event, const Option *option)
{
    void **slot = map_slot(&event->recount->options, event->arena, option->row.name);
    if (!*slot)
        *slot = ARENA_NEW(event->arena, Counted);
    return *slot;
}

static void add_to(Counted *counted, const CountRow *row)
{
    counted->tally.confirmed += row->state == STATE_CONFIRMED ? row->quantity * row->count : 0;
    counted->tally.held += row->state == STATE_HELD ? row->quantity * row->count : 0;
    counted->entered += row->state == STATE_ENTERED ? row->count : 0;
}

static void receive_count(Context *context, const Need *need, const void *counts)
{
    const CountRow *row = counts;
    Event *event = need->event;
    add_to(&event->recount->event, row);
    EACH (const Option, option, options_set(event, row->options)->options)
        add_to(counted_in(event, option), row);

    RegistrationRow alike = {.state = row->state,
                             .quantity = row->quantity,
                             .options = row->options,
                             .wants = row->wants,
                             .sits_apart = row->sits_apart};
    if (!registration_is_in_line(&alike))
        return;
    *(row->wants ? &event->recount->wishes : &event->recount->waiting) += row->count;
    Lane *lane = lanes_find(context, event, &alike);
    lane->counted_head_turn = earlier_of(lane->counted_head_turn, row->first_turn);
}

static void receive_sums(Context *context, const Need *need, const void *row)
{
    (void)context;
    SumsRow *total = need->owner;
    for (size_t i = 0; i < COUNT_OF(total->sums); i++)
        total->sums[i] += MAX_OF(((const SumsRow *)row)->sums[i], 0);
}

static void receive_taken_seat(Context *context, const Need *need, const void *row)
{
    Recount *recount = need->event->recount;
    int64_t seat = ((const TakenSeatRow *)row)->number;
    recount->seats_with_holder++;
    context->spent.rows--; /* It is not kept. */
    if (runs_seat_state(need->event, seat) != SEAT_TAKEN)
        numbers_append(&recount->unmarked_seats, &context->arena, seat);
}

static void receive_stray_seat(Context *context, const Need *need, const void *row)
{
    list_append(need->owner, &context->arena,
                arena_clone(&context->arena, row, sizeof(TakenSeatRow)));
}

/* Goes on through the numbers up to `last`. The final page has no end. */
static bool need_next_range(Context *context, const Need **page, Need need, int64_t last)
{
    if (*page && (*page)->to == INT64_MAX)
        return !(*page)->is_loaded;
    if (context->counted_rows >= ROUND_ROWS || (*page && !(*page)->is_loaded))
        return true;
    need.from = *page ? (*page)->to + 1 : 0;
    need.to = last - need.from < ROUND_ROWS ? INT64_MAX : need.from + ROUND_ROWS - 1;
    context->counted_rows += MIN_OF(last - need.from, ROUND_ROWS);
    *page = need_add(context, need);
    return true;
}

static bool need_seats(Context *context, Event *event, Recount *recount)
{
    bool needs_rows = runs_need_all(context, event);
    needs_rows |= gaps_need(context, event);
    needs_rows |=
        need_once(context, &recount->taken_seats_need,
                  (Need){NEED_TAKEN_SEATS, .event = event, .receive = receive_taken_seat});
    needs_rows |= need_once(context, &recount->stray_seats_need,
                            (Need){NEED_STRAY_SEATS, .event = event, .receive = receive_stray_seat,
                                   .owner = &recount->stray_seats});
    return needs_rows;
}

/* An event that recounts in every transaction keeps no totals. */
static bool may_have_totals(const Event *event)
{
    return !event->stored->settings.recount;
}

bool recount_need(Context *context, Event *event)
{
    Recount *recount = EVENT_PART(event, recount);
    const EventRow *stored = event->stored;
    Need counts = {stored->last_seq <= FEW_ROWS ? NEED_COUNTS : NEED_COUNTS_PAGE, .event = event,
                   .receive = receive_count};
    Need code_counts = {NEED_CODE_COUNTS, .event = event, .receive = receive_sums,
                        .owner = &recount->codes, .number = stored->codes_used_to};
    bool needs_rows = need_next_range(context, &recount->counts, counts, stored->last_seq);
    needs_rows |= stored->settings.codes &&
                  need_next_range(context, &recount->code_counts, code_counts, stored->last_code);
    needs_rows |= need_once(context, &recount->waiter_count,
                            (Need){NEED_WAITER_COUNT, .event = event, .receive = receive_sums,
                                   .owner = &recount->waiters});
    needs_rows |= stored->settings.seats && need_seats(context, event, recount);
    needs_rows |= may_have_totals(event) && users_need_recount(context, event);
    return needs_rows;
}

/* Returns whether they differ. */
static bool mend(Event *event, const char *what, const char *of, int64_t *recorded, int64_t counted)
{
    if (*recorded == counted)
        return false;
    Difference difference = {what, of, *recorded, counted};
    list_append(&event->recount->differences, event->arena, ARENA_CLONE(event->arena, difference));
    *recorded = counted;
    return true;
}

static void mend_tally(Event *event, const char *of, Tally *tally, int64_t *entered,
                       Counted counted)
{
    mend(event, "confirmed", of, &tally->confirmed, counted.tally.confirmed);
    mend(event, "held", of, &tally->held, counted.tally.held);
    mend(event, "entered", of, entered, counted.entered);
}

static void mend_options(Event *event)
{
    int64_t count = 0;
    EACH (Option, option, options_all(event)) {
        if (option->exists)
            mend_tally(event, option->row.name, &option->row.tally, &option->row.entered,
                       *counted_in(event, option));
        count += option->exists;
    }
    mend(event, "options", NULL, &event->row.option_count, count);
}

static void mend_line(Context *context, Event *event, Recount *recount)
{
    mend(event, "waiting", NULL, &event->row.waiting, recount->waiting);
    mend(event, "wishes", NULL, &event->row.wishes, recount->wishes);
    if (mend(event, "places in line", NULL, &recount->waiters.sums[0], event_line_length(event)))
        changes_write(context, (Write){TABLE_WAITERS, WRITE_MEND, event});
    EACH (Lane, lane, lanes_all(event))
        if (lane->row.number)
            mend(event, "first in line", lane->options->json, &lane->row.head_turn,
                 lane->counted_head_turn);
}

/* A code whose registration is gone was still shown, so it is voided, not freed. */
static void mend_codes(Context *context, Event *event, SumsRow *counted)
{
    enum {
        FREE,
        HANDED_OUT,
        HELD,
        RETURNED
    };
    EventRow *row = &event->row;
    mend(event, "capacity", NULL, &row->settings.capacity,
         row->tally.confirmed + counted->sums[FREE] + counted->sums[HELD]);
    mend(event, "held codes", NULL, &row->held_codes, counted->sums[HELD]);
    mend(event, "returned codes", NULL, &row->returned_codes, counted->sums[RETURNED]);
    if (mend(event, "codes handed out", NULL, &counted->sums[HANDED_OUT], row->tally.confirmed))
        changes_write(context, (Write){TABLE_CODES, WRITE_MEND, event});
}

/* Returns how many seats the runs have marked as taken. */
static int64_t count_seats(Event *event)
{
    int64_t taken = 0;
    EACH (const RunRow, run, runs_all(event)) {
        Counted *in_class = run->option_name
                                ? counted_in(event, options_find(event, run->option_name))
                                : &(Counted){0};
        for (const char *state = run->states; *state; state++) {
            taken += *state == SEAT_TAKEN;
            in_class->seats++;
            in_class->unblocked_seats += *state != SEAT_BLOCKED;
            event->recount->event.seats++;
            event->recount->event.unblocked_seats += *state != SEAT_BLOCKED;
        }
    }
    return taken;
}

/* A seat is freed only if the registration that had it is known to be gone. */
static void mend_holders(Context *context, Event *event, Recount *recount)
{
    int64_t places = event->row.tally.confirmed + event->row.tally.held;
    mend(event, "seats with a holder", NULL, &recount->seats_with_holder, places);
    mend(event, "seats wrongly free", NULL, &(int64_t){recount->unmarked_seats.count}, 0);
    runs_set_seats(context, event, recount->unmarked_seats, SEAT_TAKEN);
    EACH (TakenSeatRow, seat, recount->stray_seats)
        seats_vacate(context, event, seat->registration_seq, (Numbers){&seat->number, 1});
    mend(event, "seats taken", NULL, &(int64_t){count_seats(event)}, places);
}

static void mend_seats(Context *context, Event *event, Recount *recount)
{
    EventRow *row = &event->row;
    mend(event, "runs", NULL, &row->run_count, runs_all(event).count);
    runs_make_index(context, event);
    mend(event, "wrong indexes of gaps", NULL, &(int64_t){gaps_count_changed(context, event)}, 0);
    mend_holders(context, event, recount);
    mend(event, "seats", NULL, &row->seat_count, recount->event.seats);
    mend(event, "capacity", NULL, &row->settings.capacity, recount->event.unblocked_seats);
    EACH (Option, option, options_all(event)) {
        const Counted *counted = counted_in(event, option);
        const char *name = option->row.name;
        mend(event, "seats", name, &option->row.seat_count, counted->seats);
        if (counted->seats)
            mend(event, "capacity", name, &option->row.settings.capacity, counted->unblocked_seats);
    }
}

static void mend_totals(Context *context, Event *event)
{
    mend(event, "totals of users", NULL, &event->row.user_totals, users_stored_totals(event));
    if (mend(event, "wrong totals of users", NULL, &(int64_t){users_wrong_totals(event)}, 0))
        users_drop_totals(context, event);
}

void recount_apply(Context *context, Event *event)
{
    Recount *recount = event->recount;
    if (!recount || recount->is_applied)
        return;
    recount->is_applied = true;
    mend_tally(event, NULL, &event->row.tally, &event->row.entered, recount->event);
    mend_options(event);
    mend_line(context, event, recount);
    if (event->row.settings.codes)
        mend_codes(context, event, &recount->codes);
    if (event->row.settings.seats)
        mend_seats(context, event, recount);
    if (may_have_totals(event))
        mend_totals(context, event);
    journal_keep(&context->journal);
}

List recount_differences(const Event *event)
{
    return event->recount ? event->recount->differences : (List){0};
}
