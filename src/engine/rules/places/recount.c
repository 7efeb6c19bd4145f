#include "rules/places/recount.h"

#include "base/map.h"
#include "rules/changes.h"
#include "rules/kinds/kind.h"
#include "rules/line/lanes.h"
#include "rules/places/user_totals.h"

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
    const Need *waiter_count;
    bool is_applied;

    Counted event;
    Map options; /* Counted, by name. */
    int64_t redeemed;
    int64_t waiting;
    int64_t wishes;
    SumsRow waiters;
    List differences;
} Recount;

bool recount_is_slow(const Event *event)
{
    return event_numbered_rows(event) > SLOW_ROWS;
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
    event->recount->redeemed += row->state == STATE_CONFIRMED ? row->redeemed : 0;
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

void recount_receive_sums(Context *context, const Need *need, const void *row)
{
    (void)context;
    SumsRow *total = need->owner;
    for (size_t i = 0; i < COUNT_OF(total->sums); i++)
        total->sums[i] += MAX_OF(((const SumsRow *)row)->sums[i], 0);
}

/* The final page has no end. */
bool recount_need_range(Context *context, const Need **page, Need need, int64_t last)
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
    bool needs_rows = recount_need_range(context, &recount->counts, counts, stored->last_seq);
    needs_rows |= need_once(context, &recount->waiter_count,
                            (Need){NEED_WAITER_COUNT, .event = event,
                                   .receive = recount_receive_sums, .owner = &recount->waiters});
    needs_rows |= event->kind->need_recount && event->kind->need_recount(context, event);
    needs_rows |= may_have_totals(event) && user_totals_need_recount(context, event);
    return needs_rows;
}

bool recount_mend(Event *event, const char *what, const char *of, int64_t *recorded,
                  int64_t counted)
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
    recount_mend(event, "confirmed", of, &tally->confirmed,
                 counted.tally.confirmed + tally->archived);
    recount_mend(event, "held", of, &tally->held, counted.tally.held);
    recount_mend(event, "entered", of, entered, counted.entered);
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
    recount_mend(event, "options", NULL, &event->row.option_count, count);
}

static void mend_line(Context *context, Event *event, Recount *recount)
{
    recount_mend(event, "waiting", NULL, &event->row.waiting, recount->waiting);
    recount_mend(event, "wishes", NULL, &event->row.wishes, recount->wishes);
    if (recount_mend(event, "places in line", NULL, &recount->waiters.sums[0],
                     event_line_length(event)))
        changes_write(context, (Write){TABLE_WAITERS, WRITE_MEND, event});
    EACH (Lane, lane, lanes_all(event))
        if (lane->row.number)
            recount_mend(event, "first in line", lane->options->json, &lane->row.head_turn,
                         lane->counted_head_turn);
}

static void mend_totals(Context *context, Event *event)
{
    recount_mend(event, "totals of users", NULL, &event->row.user_totals, user_totals_count(event));
    if (recount_mend(event, "wrong totals of users", NULL,
                     &(int64_t){user_totals_count_wrong(event)}, 0))
        user_totals_drop(context, event);
}

void recount_apply(Context *context, Event *event)
{
    Recount *recount = event->recount;
    if (!recount || recount->is_applied)
        return;
    recount->is_applied = true;
    mend_tally(event, NULL, &event->row.tally, &event->row.entered, recount->event);
    recount_mend(event, "redeemed", NULL, &event->row.redeemed,
                 recount->redeemed + event->row.archived_redeemed);
    mend_options(event);
    mend_line(context, event, recount);
    if (event->kind->recount)
        event->kind->recount(context, event);
    if (may_have_totals(event))
        mend_totals(context, event);
    journal_keep(&context->journal);
}

List recount_differences(const Event *event)
{
    return event->recount ? event->recount->differences : (List){0};
}
