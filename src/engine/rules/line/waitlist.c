#include "rules/line/waitlist.h"

#include "rules/line/lanes.h"
#include "rules/line/lottery_state.h"
#include "rules/places/describe.h"
#include "rules/places/grant.h"

/* When a walk lacks a waiter, it asks ahead for this many times as many lanes as it has served.
 */
#define PREFETCH_GROWTH 8

static bool promotes(const Context *context, const Event *event)
{
    return !time_has_come(event->row.settings.promote_until_ms, context->now_ms);
}

bool waitlist_is_open(const Context *context, const Event *event)
{
    return event->row.settings.waitlist && promotes(context, event) && !lottery_is_undrawn(event);
}

Result waitlist_promote(Context *context, Event *event, Registration *registration,
                        bool out_of_turn)
{
    Grant grant = {registration, registration->row,
                   WAIVE_TIMES_AND_LIMITS | (out_of_turn ? WAIVE_LINE : 0)};
    if (grant.next.wants)
        grant.next.options = options_set(event, grant.next.wants)->json;
    else
        registration_give_places(context, &grant.next, event->row.settings.offer_seconds);
    grant.next.wants = NULL;
    PASS_OR_RETURN(grant_places(context, event, &grant));
    return describe_in_notice(context, event, registration, "promoted") == DECIDED ? passed()
                                                                                   : needs_rows();
}

static bool fits(const Room *room, const Lane *lane)
{
    return room_fits(room, (Ask){lane->options, lane->row.quantity, lane->has_options,
                                 lane->has_options ? lane->row.quantity : 0,
                                 .needs_block = !lane->row.sits_apart});
}

static bool exceeds(int64_t quantity, int64_t capacity)
{
    return capacity != NONE && quantity > capacity;
}

static bool can_never_fit(const Event *event, const Lane *lane)
{
    EACH (const Option, option, lane->gained->options)
        if (exceeds(lane->row.quantity, option->row.settings.capacity))
            return true;
    return !lane->has_options && exceeds(lane->row.quantity, event->row.settings.capacity);
}

static void set_aside(Room *room, const Lane *lane)
{
    const Event *event = room->event;
    bool asks_for_nothing = lane->has_options && !lane->gained->options.count;
    if (event->row.settings.waitlist_fill || lane->gained->is_held_up || asks_for_nothing ||
        can_never_fit(event, lane))
        return;
    lane->gained->is_held_up = true;
    room_set_aside(room, lane->gained, lane->row.quantity, !lane->has_options);
}

void waitlist_note_newcomer(Context *context, Event *event, const Registration *waiter)
{
    Room room = room_of(context, event, false);
    set_aside(&room, lanes_find(context, event, &waiter->row));
}

static int64_t turn_at(const List *heap, uint32_t index)
{
    return ((const Lane *)heap->items[index])->row.head_turn;
}

/* The walk is a heap of lanes, with the one whose head is oldest on top. */
static void sink(List *heap, uint32_t index)
{
    for (uint32_t child; (child = 2 * index + 1) < heap->count; index = child) {
        child += child + 1 < heap->count && turn_at(heap, child + 1) < turn_at(heap, child);
        if (turn_at(heap, index) <= turn_at(heap, child))
            return;
        void *lane = heap->items[index];
        heap->items[index] = heap->items[child];
        heap->items[child] = lane;
    }
}

static void drop_top(List *heap)
{
    heap->items[0] = heap->items[--heap->count];
    sink(heap, 0);
}

static void start_walk(Context *context, Event *event, List *heap)
{
    event->set_aside = 0;
    heap->count = 0;
    EACH (Lane, lane, lanes_all(event)) {
        lane->gained->is_held_up = false;
        EACH (Option, option, lane->gained->options)
            option->set_aside = option->reserved_set_aside = 0;
        if (lane->row.head_turn != NONE && promotes(context, event))
            list_append(heap, event->arena, lane);
    }
    for (uint32_t i = heap->count / 2; i-- > 0;)
        sink(heap, i);
    context_spend(context, (Budget){.searching = lanes_all(event).count});
}

/* The lanes that come next and fit now will mostly be served too. */
static void prefetch(Context *context, Event *event, List *heap)
{
    int64_t left = context_maintenance_left(context);
    int64_t count = MIN_OF(PREFETCH_GROWTH * context->spent.maintenance, left);
    int64_t page_rows = left / MAX_OF(MIN_OF(count, heap->count), 1);
    Room room = room_of(context, event, false);
    for (; heap->count && count > 0 && context_may_prefetch(context); drop_top(heap)) {
        Lane *lane = heap->items[0];
        if (fits(&room, lane)) {
            lane_prefetch(context, event, lane, page_rows);
            count--;
        }
    }
}

/* Promotes the lane's head, and finds the next. */
static Outcome serve_head(Context *context, Event *event, Lane *lane)
{
    int64_t page_rows = context_maintenance_left(context) + 1;
    int64_t turn = lane->row.head_turn;
    Registration *head;
    if (page_rows == 1)
        return OUT_OF_BUDGET;
    if (lane_need_head(context, event, lane, page_rows, &head))
        return NEEDS_ROWS;
    /* If the head's row was deleted by hand, the lane now has a later turn, and must wait for that.
     */
    if (lane->row.head_turn != turn)
        return DECIDED;
    context->cause = (Cause){"promotion"};
    Outcome promotion = waitlist_promote(context, event, head, false).outcome;
    REQUIRE(promotion != DECIDED); /* The head fits, so nothing refuses it. */
    if (context_settle_maintenance(context, promotion == PASSED ? DECIDED : promotion) != DECIDED ||
        lane_need_head(context, event, lane, page_rows, &head))
        return NEEDS_ROWS;
    return DECIDED;
}

static Outcome walk(Context *context, Event *event, List *heap)
{
    bool has_passed_one = false;
    start_walk(context, event, heap);
    if (!heap->count)
        return DECIDED;
    Room room = room_of(context, event, false);
    while (heap->count) {
        Lane *lane = heap->items[0];
        if (!fits(&room, lane)) {
            set_aside(&room, lane);
            has_passed_one = true;
            drop_top(heap);
            continue;
        }
        bool frees_places = lane->has_options || room_uses_several_reserves(context, lane->options);
        Outcome outcome = serve_head(context, event, lane);
        if (outcome == NEEDS_ROWS)
            prefetch(context, event, heap);
        if (outcome != DECIDED)
            return outcome;
        if (frees_places && has_passed_one) {
            has_passed_one = false;
            start_walk(context, event, heap);
        } else if (lane->row.head_turn == NONE) {
            drop_top(heap);
        } else {
            sink(heap, 0);
        }
        room = room_of(context, event, false);
    }
    return DECIDED;
}

Outcome waitlist_serve(Context *context, Event *event)
{
    if (event_is_served(event))
        return DECIDED;
    if (lanes_need_heads(context, event))
        return NEEDS_ROWS;
    Outcome outcome = walk(context, event, &event->walk);
    event->served_change = outcome == DECIDED ? event->row.last_change : NONE;
    return outcome;
}
