#include "rules/upkeep.h"

#include "rules/changes.h"
#include "rules/ids/deletion.h"
#include "rules/ids/id_filter.h"
#include "rules/ids/ids.h"
#include "rules/kinds/kind.h"
#include "rules/line/lanes.h"
#include "rules/line/lottery.h"
#include "rules/line/waitlist.h"
#include "rules/operations/operation.h"
#include "rules/places/holds.h"
#include "rules/places/recount.h"
#include "rules/places/room.h"
#include "rules/places/tickets.h"
#include "rules/places/user_totals.h"
#include "rules/places/users.h"

bool upkeep_need_basics(Context *context, Event *event, bool recounts)
{
    const EventRow *row = event->stored;
    recounts |= row->settings.recount;
    bool needs_rows = (recounts || row->option_count) && options_need(context, event);
    needs_rows |= (recounts || row->waiting || row->wishes) && lanes_need(context, event);
    needs_rows |= event->kind->need_basics && event->kind->need_basics(context, event);
    needs_rows |= lottery_need(context, event);
    needs_rows |= operation_need(context, event);
    needs_rows |= recounts && recount_need(context, event);
    event->limits_users = users_are_limited(context, event);
    return needs_rows;
}

void upkeep_recount(Context *context, Event *event)
{
    recount_apply(context, event);
    operation_recount(event);
    lottery_recount(event);
}

static Outcome catch_up_kind(Context *context, Event *event)
{
    return event->kind->catch_up ? event->kind->catch_up(context, event) : DECIDED;
}

Outcome upkeep_catch_up(Context *context, Event *event)
{
    static Outcome (*const STAGES[])(Context *, Event *) = {
        operation_advance, catch_up_kind, holds_expire, lottery_advance, waitlist_serve,
    };
    if (event->needs_commit)
        return NEEDS_COMMIT;
    recount_apply(context, event);
    Outcome outcome = DECIDED;
    for (size_t i = 0; outcome == DECIDED && i < COUNT_OF(STAGES); i++)
        outcome = STAGES[i](context, event);
    return outcome == DECIDED && event->needs_commit ? NEEDS_COMMIT : outcome;
}

bool upkeep_need_for_writing(Context *context, Event *event)
{
    bool needs_heads = lanes_need_heads(context, event);
    return user_totals_need_for_writing(context, event) || needs_heads;
}

/* Of all its work but the ending of holds, which does not go by the clock alone. */
static int64_t next_due_ms(const Context *context, const Event *event)
{
    const EventRow *row = &event->row;
    bool has_line = event_line_length(event) > 0;
    if (row->has_operation || (has_line && !event_is_served(event)))
        return context->now_ms;
    int64_t due_ms = earlier_of(row->next_code_timer_ms, lottery_due_ms(context, event));
    return has_line ? earlier_of(due_ms, room_next_release_ms(context, event)) : due_ms;
}

bool upkeep_is_unfinished(const Context *context, const Event *event)
{
    return !deletion_has_started(event) &&
           (holds_are_over(context, event, event->row.next_timer_ms) ||
            time_has_come(next_due_ms(context, event), context->now_ms));
}

/* Notes what is available but not room, for the views. Storing that difference, and not the room,
 * means that most events never write it. While the line has yet to be served, the event is due and
 * the last value stands. */
static void note_withheld(Context *context, Event *event)
{
    bool has_line = event_line_length(event) > 0;
    if (has_line && !event_is_served(event))
        return;
    Room room = room_of(context, event, !has_line);
    room.is_closed = false;
    int64_t available = event_available(event);
    event->row.withheld = available == NONE ? 0 : available - room_for(&room, &(OptionSet){0});
}

/* Every transaction that changes anything of an event writes its row, so that Galera's
 * certification catches a second writer. */
static void write_own_row(Context *context, Event *event)
{
    EventRow *row = &event->row;
    /* Work that is left goes to the back of the sweep, behind other events'. */
    row->due_ms = upkeep_is_unfinished(context, event)
                      ? context->now_ms
                      : earlier_of(row->next_timer_ms, next_due_ms(context, event));
    if (deletion_has_started(event)) {
        changes_write(context, (Write){TABLE_EVENTS, WRITE_DELETE, event, row});
    } else if (event->has_writes || memcmp(row, event->stored, sizeof *row) != 0) {
        row->version++;
        tickets_make_key(context, event);
        changes_write(context, (Write){TABLE_EVENTS, WRITE_UPDATE, event, row,
                                       event->id ? event->stored : NULL});
    }
}

static void write_kind(Context *context, Event *event)
{
    if (event->kind->write)
        event->kind->write(context, event);
}

void upkeep_write(Context *context, Event *event)
{
    static void (*const WRITERS[])(Context *, Event *) = {
        registrations_write, options_write,   user_totals_write,
        holds_write,         lanes_write,     write_kind,
        lottery_write,       operation_write, id_filter_add_registrations,
        note_withheld,       write_own_row,   ids_check_collisions,
    };
    for (size_t i = 0; i < COUNT_OF(WRITERS); i++)
        WRITERS[i](context, event);
    journal_keep(&context->journal);
}
