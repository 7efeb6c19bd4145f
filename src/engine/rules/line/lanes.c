#include "rules/line/lanes.h"

#include "base/map.h"
#include "base/numbers.h"
#include "rules/changes.h"

/* A lane's pages grow by this factor, so a long run of promotions takes few round trips. */
#define PAGE_GROWTH 8

/* A page of turns has this many more than it needs, in case some of those waiters leave. */
#define SPARE_TURNS 1000

typedef struct Lanes {
    const Need *need;
    List all;
    Map by_ask;

    /* For positions: the turns of the first stored waiters. */
    Numbers turns;
    const Need *turns_page;
} Lanes;

static Lane *lane_for(Context *context, Event *event, LaneRow ask)
{
    Lanes *lanes = EVENT_PART(event, lanes);
    OptionSet *options = options_set(event, ask.options);
    OptionSet *has_options = ask.has_options ? options_set(event, ask.has_options) : NULL;
    const int64_t parts[] = {(intptr_t)options, (intptr_t)has_options, ask.quantity,
                             ask.sits_apart};
    Buffer *key = &context->scratch;
    buffer_clear(key);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_add_number(key, parts[i]);
        buffer_add_char(key, ' ');
    }
    Lane *lane = map_get(&lanes->by_ask, buffer_text(key));
    if (lane)
        return lane;

    lane = ARENA_NEW(event->arena, Lane);
    *map_slot(&lanes->by_ask, event->arena, context_keep_scratch(context)) = lane;
    *lane = (Lane){.row = {0, options->json, ask.quantity, NONE, ask.has_options, ask.sits_apart},
                   .options = options,
                   .has_options = has_options,
                   .counted_head_turn = NONE};
    lane->gained = has_options ? options_gained(context, event, options, has_options) : options;
    list_append(&lanes->all, event->arena, lane);
    return lane;
}

Lane *lanes_find(Context *context, Event *event, const RegistrationRow *row)
{
    LaneRow ask = {
        .options = row->options, .quantity = row->quantity, .sits_apart = row->sits_apart};
    if (row->wants) {
        ask.has_options = row->options ? row->options : "[]";
        ask.options = row->wants;
    }
    return lane_for(context, event, ask);
}

static void receive_lane(Context *context, const Need *need, const void *row)
{
    const LaneRow *stored = arena_clone(&context->arena, row, sizeof *stored);
    Lane *lane = lane_for(context, need->event, *stored);
    lane->row = *stored;
    lane->stored = stored;
    lane->loaded_to = stored->head_turn - 1;
}

bool lanes_need(Context *context, Event *event)
{
    return need_once(context, &EVENT_PART(event, lanes)->need,
                     (Need){NEED_LANES, .event = event, .receive = receive_lane});
}

List lanes_all(const Event *event)
{
    return event->lanes ? event->lanes->all : (List){0};
}

static void count(Context *context, Event *event, const RegistrationRow *row, int64_t sign)
{
    if (row->wants)
        ADD(context, event->row.wishes, sign);
    else
        ADD(context, event->row.waiting, sign);
}

void lanes_join(Context *context, Event *event, Registration *registration)
{
    Lane *lane = lanes_find(context, event, &registration->row);
    int64_t turn = registration_turn(&registration->row);
    count(context, event, &registration->row, 1);
    if (!lane->row.number) {
        ADD(context, event->row.last_seq, 1);
        SET(context, lane->row.number, event->row.last_seq);
    }
    APPEND(context, lane->joined, registration);
    if (lane->row.head_turn == NONE || turn <= lane->row.head_turn) {
        SET(context, lane->row.head_turn, turn);
        SET(context, lane->head_has_left, false);
    }
}

void lanes_leave(Context *context, Event *event, const Registration *registration)
{
    Lane *lane = lanes_find(context, event, &registration->row);
    count(context, event, &registration->row, -1);
    if (registration_turn(&registration->row) == lane->row.head_turn)
        SET(context, lane->head_has_left, true);
}

static bool stands_in(Context *context, Event *event, const Registration *waiter, const Lane *lane)
{
    return registration_is_in_line(&waiter->row) && waiter->row.quantity == lane->row.quantity &&
           lanes_find(context, event, &waiter->row) == lane;
}

/* A waiter that this transaction changed has left its stored place. If it is in this lane after
 * all, it is in the lane's `joined`. */
static bool stands_as_stored(const Registration *waiter)
{
    return !waiter->is_changed;
}

static void receive_waiter(Context *context, const Need *need, const void *row)
{
    Lane *lane = need->owner;
    lane->loaded_to = registration_turn(row);
    list_append(&lane->waiters, &context->arena, registrations_receive(context, need->event, row));
}

static bool has_all_waiters(const Lane *lane)
{
    return !lane->stored || need_was_last_page(lane->page);
}

static bool need_waiters(Context *context, Event *event, Lane *lane, int64_t most)
{
    int64_t wanted = PAGE_GROWTH * (int64_t)MAX_OF(lane->waiters.count, 1U);
    return need_page(context, &lane->page,
                     (Need){NEED_LANE_WAITERS, .event = event, .receive = receive_waiter,
                            .owner = lane, .number = lane->row.number, .from = lane->loaded_to + 1,
                            .to = INT64_MAX, .limit = MAX_OF(MIN_OF(wanted, most), 2)});
}

bool lane_need_head(Context *context, Event *event, Lane *lane, int64_t most, Registration **head)
{
    while (lane->gone < lane->waiters.count && !stands_as_stored(lane->waiters.items[lane->gone]))
        lane->gone++;
    *head = lane->gone < lane->waiters.count ? lane->waiters.items[lane->gone] : NULL;
    if (!*head && !has_all_waiters(lane))
        return need_waiters(context, event, lane, most);

    context_spend(context, (Budget){.searching = lane->joined.count / PAGE_GROWTH});
    EACH (Registration, joined, lane->joined)
        if ((!*head || registration_turn(&joined->row) < registration_turn(&(*head)->row)) &&
            stands_in(context, event, joined, lane))
            *head = joined;
    lane->row.head_turn = *head ? registration_turn(&(*head)->row) : NONE;
    lane->head_has_left = false;
    return false;
}

bool lane_prefetch(Context *context, Event *event, Lane *lane, int64_t most)
{
    return lane->gone + 2 > lane->waiters.count && !has_all_waiters(lane) &&
           need_waiters(context, event, lane, most);
}

void lanes_prefetch_after(Context *context, Event *event, const Registration *registration)
{
    Lane *lane = lanes_find(context, event, &registration->row);
    if (registration_turn(&registration->row) == lane->row.head_turn)
        lane_prefetch(context, event, lane, PAGE_GROWTH);
}

bool lanes_need_heads(Context *context, Event *event)
{
    int64_t count = 0;
    EACH (const Lane, lane, lanes_all(event))
        count += lane->head_has_left;
    bool needs_rows = false;
    Registration *head;
    EACH (Lane, lane, lanes_all(event))
        if (lane->head_has_left)
            needs_rows |= lane_need_head(context, event, lane,
                                         context->budget.maintenance / MAX_OF(count, 1), &head);
    return needs_rows;
}

static void receive_turn(Context *context, const Need *need, const void *row)
{
    numbers_append(&need->event->lanes->turns, &context->arena, ((const WaiterRow *)row)->turn);
}

static bool has_left_turn(const Registration *registration)
{
    return registration_is_in_line(registration->stored) &&
           (!registration_is_in_line(&registration->row) ||
            registration_turn(&registration->row) != registration_turn(registration->stored));
}

static int64_t position_of_stored(const Event *event, int64_t turn)
{
    int64_t position = 1 + numbers_count_below(event->lanes->turns, turn);
    EACH (const Registration, other, registrations_changed(event))
        position -= has_left_turn(other) && registration_turn(other->stored) < turn;
    return position;
}

/* For a waiter who joined in this transaction. Only others who did so can stand behind that one. */
static int64_t position_of_new(const Event *event, int64_t turn)
{
    int64_t position = event_line_length(event);
    EACH (const Registration, other, registrations_changed(event))
        position -= registration_is_in_line(&other->row) && registration_turn(&other->row) > turn;
    return position;
}

/* Loads the line up to that turn, or until the position is known to be past MAX_POSITION. */
static bool need_turns_to(Context *context, Event *event, int64_t turn)
{
    Lanes *lanes = EVENT_PART(event, lanes);
    Need *page = (Need *)lanes->turns_page;
    if (page && !page->is_loaded) {
        page->to = MAX_OF(page->to, turn);
        return true;
    }
    int64_t last = lanes->turns.count ? lanes->turns.items[lanes->turns.count - 1] : 0;
    int64_t loaded_to = need_was_last_page(page) ? page->to : last;
    int64_t position = position_of_stored(event, turn);
    if (turn <= loaded_to || position > MAX_POSITION)
        return false;
    int64_t limit = MIN_OF(MAX_POSITION - position + SPARE_TURNS,
                           event->stored->waiting + event->stored->wishes + 1);
    return need_page(context, &lanes->turns_page,
                     (Need){NEED_TURNS, .event = event, .receive = receive_turn,
                            .from = loaded_to + 1, .to = turn, .limit = limit, .is_light = true});
}

bool lanes_need_position(Context *context, Event *event, const Registration *registration,
                         int64_t *position)
{
    int64_t turn = registration_turn(&registration->row);
    bool is_new = turn > event->stored->last_seq;
    if (!is_new && need_turns_to(context, event, turn))
        return true;
    *position = is_new ? position_of_new(event, turn) : position_of_stored(event, turn);
    if (*position > MAX_POSITION)
        *position = 0;
    return false;
}

bool lanes_use_option(const Event *event, const Option *option)
{
    EACH (const Lane, lane, lanes_all(event))
        if (lane->row.head_turn != NONE && list_has(lane->options->options, option))
            return true;
    return false;
}

/* NULL if the registration is not in line. */
static const WaiterRow *waiter_row(Context *context, Event *event, const RegistrationRow *row)
{
    if (!registration_is_in_line(row))
        return NULL;
    WaiterRow waiter = {registration_turn(row), lanes_find(context, event, row)->row.number,
                        row->turn ? row->seq : 0};
    return ARENA_CLONE(&context->arena, waiter);
}

static void write_waiter(Context *context, Event *event, const Registration *registration)
{
    const WaiterRow *stored = waiter_row(context, event, registration->stored);
    const WaiterRow *waiter = waiter_row(context, event, &registration->row);
    if (stored && waiter && stored->turn != waiter->turn) {
        changes_write_row(context, event, TABLE_WAITERS, NULL, stored);
        stored = NULL;
    }
    if (!stored || !waiter || stored->lane != waiter->lane)
        changes_write_row(context, event, TABLE_WAITERS, waiter, stored);
}

void lanes_write(Context *context, Event *event)
{
    if (!event->lanes)
        return;
    EACH (const Registration, registration, registrations_changed(event))
        write_waiter(context, event, registration);
    EACH (const Lane, lane, event->lanes->all)
        if (lane->row.head_turn != (lane->stored ? lane->stored->head_turn : NONE))
            changes_write_row(context, event, TABLE_LANES,
                              lane->row.head_turn == NONE ? NULL : &lane->row, lane->stored);
}
