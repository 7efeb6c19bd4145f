#include "rules/parts/recount.h"

#include "base/map.h"
#include "rules/changes.h"
#include "rules/parts/lanes.h"
#include "rules/parts/seats.h"
#include "rules/parts/users.h"

/* The rows that one round counts, so that no statement looks like a server that has gone silent. */
#define ROUND_ROWS 100000

/* Events of up to this many rows share a statement. */
#define FEW_ROWS 500

#define SLOW_ROWS 20000

typedef struct {
    Tally tally;
    int64_t entered;
} Counted;

typedef struct Recount {
    const Need *counts;
    const Need *code_counts;
    const Need *others[4];
    bool is_applied;

    Counted event;
    Map options; /* Counted, by name. */
    int64_t waiting;
    int64_t wishes;
    SumsRow waiters, codes, seats, wrong_totals;
    List stray_seats; /* TakenSeatRow. */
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

static Numbers seat_alone(const TakenSeatRow *seat)
{
    return (Numbers){(int64_t *)&seat->number, 1};
}

static bool need_others(Context *context, Event *event, Recount *recount)
{
    const struct {
        bool applies;
        Need need;
    } OTHERS[COUNT_OF(recount->others)] = {
        {true, {NEED_WAITER_COUNT, .receive = receive_sums, .owner = &recount->waiters}},
        {event->row.settings.seats,
         {NEED_SEAT_COUNTS, .receive = receive_sums, .owner = &recount->seats}},
        {event->row.settings.seats,
         {NEED_STRAY_SEATS, .receive = receive_stray_seat, .owner = &recount->stray_seats}},
        {event->stored->user_totals > 0,
         {NEED_WRONG_TOTALS, .receive = receive_sums, .owner = &recount->wrong_totals}},
    };
    bool needs_rows = false;
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++) {
        Need need = OTHERS[i].need;
        need.event = event;
        needs_rows |= OTHERS[i].applies && need_once(context, &recount->others[i], need);
    }
    EACH (const TakenSeatRow, seat, recount->stray_seats)
        needs_rows |= runs_need(context, event, seat_alone(seat));
    return needs_rows;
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
    return need_others(context, event, recount) || needs_rows;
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

static void mend_seats(Context *context, Event *event, Recount *recount)
{
    enum {
        UNBLOCKED,
        TAKEN,
        WITH_HOLDER
    };
    int64_t *counted = recount->seats.sums;
    int64_t places = event->row.tally.confirmed + event->row.tally.held;
    mend(event, "capacity", NULL, &event->row.settings.capacity, counted[UNBLOCKED]);
    mend(event, "seats taken", NULL, &counted[TAKEN], places);
    mend(event, "seats with a holder", NULL, &counted[WITH_HOLDER], places);
    EACH (const TakenSeatRow, seat, recount->stray_seats)
        seats_vacate(context, event, seat->registration_seq, seat_alone(seat));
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
    if (mend(event, "wrong totals of users", NULL, &recount->wrong_totals.sums[0], 0))
        users_drop_totals(context, event);
    journal_keep(&context->journal);
}

List recount_differences(const Event *event)
{
    return event->recount ? event->recount->differences : (List){0};
}
