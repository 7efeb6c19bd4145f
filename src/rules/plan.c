#include "rules/plan.h"

#include "rules/expiry.h"
#include "rules/ids.h"
#include "rules/lane.h"
#include "rules/pool.h"
#include "rules/room.h"

static bool afford(Batch *batch, int64_t rows)
{
    if (batch->planned_rows + rows > BATCH_PLANNED_ROWS)
        return false;
    batch->planned_rows += rows;
    return true;
}

static bool is_usable(const Event *event)
{
    return event->presence == EVENT_PRESENT && !event->postponed;
}

/* What the rules take for granted of every event. */
static void plan_event(Event *event)
{
    bool only_recounts = event->batch->only_recounts;
    bool recounts = only_recounts || event->terms.recount || event->expects_recount;
    if (recounts)
        event_has(event, &event->recount.fetch, &event->wants.recount);
    if (recounts || event->counts.option_count)
        event_has(event, &event->options_fetch, &event->wants.options);
    if (recounts || event->counts.waiting)
        event_has(event, &event->waitlist.fetch, &event->wants.lanes);
    if (!only_recounts)
        expiry_plan(event);
}

static void plan_free_codes(Event *event, int64_t count)
{
    bool is_first_page = !event->pool.fetch || event->pool.fetch > event->batch->round;
    if (event->terms.codes && is_first_page && afford(event->batch, count))
        pool_want_free(event, count);
}

static void plan_registration(Registration *registration, const Request *request)
{
    Event *event = registration->event;
    int64_t position;
    bool ends = request->op == OP_RELEASE || (request->op == OP_CANCEL && !request->keep);
    if (registration->stored_codes && afford(event->batch, registration->quantity))
        pool_has_codes_of(registration);
    if (registration->state == STATE_WAITING && !ends)
        lane_find_position(registration, &position);
    if (request->op != OP_CONFIRM || registration->state == STATE_CONFIRMED)
        return;
    plan_free_codes(event, registration->quantity);
    if (registration->expires_ms <= event->batch->now_ms)
        room_has_user(event, registration->user);
}

static void plan_id(Event *event, const char *id)
{
    if (!event->batch->assumes_new_ids)
        ids_has_id(event, event_name(event, id));
}

static void plan_part(Event *event, const Request *request, const Request *part)
{
    if (op_changes(part->op))
        plan_id(event, request->id);
    if (part != request && op_registers(part->op))
        plan_id(event, part->id);
    if (part->change) {
        event->expects_user_limit |= part->change->terms.max_per_user > 0;
        event->expects_recount |= part->change->terms.recount == true;
    }
    if (part->user.spelling && (event->terms.max_per_user != NONE || event->expects_user_limit))
        room_has_user(event, event_user(event, event_key(event, part->user)));
    if (part->op == OP_REGISTER && room_in_event(event) > 0)
        plan_free_codes(event, part->quantity);
    if (part->code.spelling)
        pool_has_key(event, event_code_key(event, event_key(event, part->code)));
    if (event->terms.codes)
        pool_has_keys(event, part->codes);

    if (part->registration)
        ids_has_registration(event, event_name(event, part->registration));
    const Name *name = map_get(&event->names, part->registration ? part->registration : part->id);
    if (name && name->registration)
        plan_registration(name->registration, part);
}

/* The first request's events come first, and are always loaded, so that it can always go. */
static void choose_events(Batch *batch)
{
    EACH (Event, event, batch->events)
        event->postponed = !afford(batch, event->counts.option_count) && event_index >= MAX_STEPS;
}

void plan_loads(Batch *batch)
{
    if (batch->round == 1 && !batch->only_recounts)
        choose_events(batch);
    EACH (const BatchItem, item, batch->items)
        EACH (const Request, part, item->request->parts)
            if (is_usable(item->events[part_index]))
                plan_part(item->events[part_index], item->request, part);
    EACH (Event, event, batch->events)
        if (is_usable(event))
            plan_event(event);
}
