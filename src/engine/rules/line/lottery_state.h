/* How an event's lottery stands, which its own row tells. This is all that the rules for places
 * need to know of one. lottery.h does the work of closing and drawing it. */
#pragma once

#include "rules/context.h"
#include "rules/state.h"

/* The numbers are those of the SQL column. */
typedef enum {
    LOTTERY_HASHING = 1,
    LOTTERY_CLOSED,
    LOTTERY_RANKING,
    LOTTERY_LINING_UP,
    LOTTERY_DRAWN,
} LotteryStage;

/* Once a transaction has seen the close, it stays closed even if the clock steps back. */
static inline bool lottery_has_closed(const Context *context, const Event *event)
{
    return event->row.lottery_stage ||
           time_has_come(event->row.settings.entries_until_ms, context->now_ms);
}

/* Whether the event is a lottery that takes entries now. */
static inline bool lottery_is_open(const Context *context, const Event *event)
{
    return event->row.settings.entries_until_ms != NONE && !lottery_has_closed(context, event);
}

static inline bool lottery_is_undrawn(const Event *event)
{
    return event->row.settings.entries_until_ms != NONE &&
           event->row.lottery_stage != LOTTERY_DRAWN;
}
