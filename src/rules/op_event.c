/* Ops on an event as a whole. None can be a step, and none wants rows once it has passed its
 * checks, so they change the event without the journal. */
#include "rules/ops.h"

#include "rules/report.h"

static bool would_change(int64_t stated, int64_t current)
{
    return stated != UNSTATED && stated != current;
}

static int64_t count_new_options(Event *event, const EventChange *change)
{
    int64_t count = 0;
    EACH (const OptionLimit, limit, change->options)
        count += !event_option(event, limit->name)->exists;
    return count;
}

static Reply *check_change(Event *event, const EventChange *change)
{
    const Terms *stated = &change->terms;
    bool exists = event->presence == EVENT_PRESENT;
    bool is_pool = exists ? event->terms.codes : stated->codes == true;

    if (exists && would_change(stated->codes, event->terms.codes))
        return report_invalid(event, "codes", "codes is fixed when the event is created.");
    if (exists && would_change(stated->case_sensitive, event->terms.case_sensitive))
        return report_invalid(event, "case_sensitive",
                              "case_sensitive is fixed when the event is created.");
    if (is_pool && stated->capacity != UNSTATED)
        return report_invalid(event, "capacity",
                              "A code pool's capacity is the number of its codes: use add_codes.");
    if (!exists && !is_pool && stated->capacity == UNSTATED)
        return report_invalid(event, "capacity",
                              "A new event must state its capacity: a number, or \"unlimited\".");
    if (!is_pool && would_change(stated->codes_expire_ms, NONE))
        return report_invalid(event, "codes_expire_at", "Only a code pool has codes to expire.");
    if (event->counts.option_count + count_new_options(event, change) > MAX_EVENT_OPTIONS)
        return report_invalid(event, "options", "An event can have at most 1000 options.");
    return NULL;
}

static void create_if_absent(Event *event)
{
    if (event->presence == EVENT_PRESENT)
        return;
    event->presence = EVENT_PRESENT;
    event->is_new = true;
    for (int i = 0; i < TERM_COUNT; i++)
        event->terms.values[i] = TERMS[i].initial;
}

Reply *op_set_event(Event *event, const Request *request)
{
    const EventChange *change = request->change;
    Reply *refusal = check_change(event, change);
    if (refusal)
        return refusal;

    create_if_absent(event);
    for (int i = 0; i < TERM_COUNT; i++)
        if (change->terms.values[i] != UNSTATED)
            event->terms.values[i] = change->terms.values[i];
    EACH (const OptionLimit, limit, change->options) {
        Option *option = event_option(event, limit->name);
        event->counts.option_count += !option->exists;
        option->exists = option->changed = true;
        option->capacity = limit->capacity;
    }
    event->waitlist.served = false;
    return report_event(event);
}

Reply *op_restock(Event *event, const Request *request)
{
    if (event->terms.codes)
        return report_invalid(event, "event", "A code pool is restocked with add_codes.");
    if (event->terms.capacity == NONE)
        return report_invalid(event, "event", "This event has no limit to add to.");
    int64_t capacity = event->terms.capacity + request->quantity;
    if (capacity < 0 || capacity > MAX_CAPACITY)
        return report_invalid(event, "quantity", "That would take capacity outside 0 to 10^12.");

    create_if_absent(event);
    event->terms.capacity = capacity;
    event->waitlist.served = false;
    Restock *restock = ARENA_NEW(&event->batch->arena, Restock);
    *restock = (Restock){++event->counts.last_seq, request->producer, request->quantity};
    list_append(&event->restocks, &event->batch->arena, restock);
    return report_event(event);
}

Reply *op_get_event(Event *event, const Request *request)
{
    (void)request;
    return report_event(event);
}
