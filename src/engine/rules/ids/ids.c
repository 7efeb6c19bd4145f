#include "rules/ids/ids.h"

#include "rules/ids/carts.h"
#include "rules/ids/id_filter.h"

static void assume_new(Event *event, const char *id)
{
    List *assumed = &event->assumed_ids;
    if (event->id && list_last(*assumed) != id && !requests_is_known(event, id))
        list_append(assumed, event->arena, id);
}

bool ids_need(Context *context, Event *event, const char *id, bool looks_up)
{
    bool may_be_cart = id_filter_may_have(event, id, TABLE_CARTS);
    if (looks_up) {
        bool needs_cart = may_be_cart && carts_need(context, event, id);
        return requests_need_stored(context, event, id) || needs_cart;
    }
    assume_new(event, id);
    if (may_be_cart && !carts_find(context, event, id))
        carts_assume_new(context, event, id);
    return false;
}

const RecordRow *ids_find_record(const Context *context, const Event *event, const char *id)
{
    const RecordRow *record = requests_find_record(event, id);
    return record ? record : carts_find(context, event, id);
}

/* The unique key of the table that an id went into catches a repeat there, so this asks only about
 * the other table. */
static void check_id(Context *context, Event *event, const char *id)
{
    const Registration *registration = registrations_find(event, id);
    const RecordRow *record = requests_find_record(event, id);
    context->assumed_wrongly |=
        (registration && registration->row.seq <= event->stored->last_seq) ||
        (record && (registration || !record->is_new));
    if (!registration && id_filter_may_have(event, id, TABLE_REGISTRATIONS))
        need_add(context, (Need){NEED_REGISTRATION, .event = event,
                                 .receive = requests_receive_collision, .text = id});
    if (!record && id_filter_may_have(event, id, TABLE_RECORDS))
        need_add(context, (Need){NEED_RECORD, .event = event, .receive = requests_receive_collision,
                                 .text = id});
}

void ids_check_collisions(Context *context, Event *event)
{
    EACH (const char, id, event->assumed_ids)
        check_id(context, event, id);
}
