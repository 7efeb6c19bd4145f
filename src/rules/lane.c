#include "rules/lane.h"

Lane *lane_of(const Registration *registration)
{
    return event_lane(registration->event, registration->options, registration->quantity);
}

uint32_t lane_page_size(const Lane *lane)
{
    return MIN_OF(MAX_OF(8 * lane->stored.count, 8U), BATCH_CHORES + 1U);
}

static bool stands_in(const Registration *registration, const Lane *lane, int64_t from_seq)
{
    return registration->state == STATE_WAITING && registration->quantity == lane->quantity &&
           registration->seq >= from_seq;
}

/* Finds the oldest waiter from `from_seq` on, or NULL. All before that must have left. */
static bool find_first(Event *event, Lane *lane, int64_t from_seq, Registration **first)
{
    uint32_t gone = lane->stored_gone;
    while (gone < lane->stored.count && !stands_in(lane->stored.items[gone], lane, from_seq))
        gone++;
    SET(event->batch, lane->stored_gone, gone);
    *first = gone < lane->stored.count ? lane->stored.items[gone] : NULL;

    if (!*first && !lane->stored_complete) {
        if (event_want_more(event, &lane->fetch))
            list_append(&event->wants.lane_pages, &event->batch->arena, lane);
        return false;
    }
    EACH (Registration, joined, lane->joined)
        if (stands_in(joined, lane, from_seq) && (!*first || joined->seq < (*first)->seq))
            *first = joined;
    return true;
}

void lane_join(Registration *registration)
{
    Event *event = registration->event;
    Batch *batch = event->batch;
    Lane *lane = lane_of(registration);
    if (!lane->number) {
        ADD(batch, event->counts.last_seq, 1);
        SET(batch, lane->number, event->counts.last_seq);
    }
    APPEND(batch, lane->joined, registration);
    if (lane->head_seq == NONE || registration->seq < lane->head_seq)
        SET(batch, lane->head_seq, registration->seq);
}

bool lane_leave(Registration *registration)
{
    Event *event = registration->event;
    Lane *lane = lane_of(registration);
    Registration *next;
    if (registration->seq != lane->head_seq)
        return true;
    if (!find_first(event, lane, registration->seq + 1, &next))
        return false;
    SET(event->batch, lane->head_seq, next ? next->seq : NONE);
    return true;
}

bool lane_find_head(Event *event, Lane *lane, Registration **head)
{
    if (!find_first(event, lane, lane->head_seq, head))
        return false;
    if (!*head || (*head)->seq != lane->head_seq) {
        SET(event->batch, lane->head_seq, *head ? (*head)->seq : NONE);
        *head = NULL;
    }
    return true;
}

static bool has_line_to(Event *event, int64_t seq)
{
    Waitlist *waitlist = &event->waitlist;
    if (seq <= waitlist->line_to_seq || waitlist->line_length == LINE_ROWS)
        return true;
    event_want_more(event, &waitlist->line_fetch);
    event->wants.line_to_seq = MAX_OF(event->wants.line_to_seq, seq);
    return false;
}

static int64_t count_stored_before(const Waitlist *waitlist, int64_t seq)
{
    size_t low = 0;
    size_t high = waitlist->line_length;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (waitlist->line[middle] < seq)
            low = middle + 1;
        else
            high = middle;
    }
    return (int64_t)low;
}

static int64_t position_of_stored(const Registration *registration)
{
    const Event *event = registration->event;
    int64_t position = 1 + count_stored_before(&event->waitlist, registration->seq);
    EACH (const Registration, other, event->changed_registrations)
        position -= other->seq < registration->seq && other->stored_state == STATE_WAITING &&
                    other->state != STATE_WAITING;
    return position;
}

/* Only those who came in this transaction can be behind it. */
static int64_t position_of_new(const Registration *registration)
{
    const Event *event = registration->event;
    int64_t position = event->counts.waiting;
    EACH (const Registration, other, event->changed_registrations)
        position -= other->seq > registration->seq && other->state == STATE_WAITING;
    return position;
}

bool lane_find_position(Registration *registration, int64_t *position)
{
    if (!registration->is_new && !has_line_to(registration->event, registration->seq))
        return false;
    *position =
        registration->is_new ? position_of_new(registration) : position_of_stored(registration);
    if (*position > MAX_POSITION)
        *position = 0;
    return true;
}
