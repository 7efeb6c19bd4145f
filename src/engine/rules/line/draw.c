/* Drawing a lottery with the organiser's seed. */
#include "rules/changes.h"
#include "rules/line/lottery.h"
#include "rules/ops/op.h"

static Result draw(Context *context, Event *event, const Request *request)
{
    if (event->row.settings.entries_until_ms == NONE || event->row.cancelled)
        return refuse(event, STATUS_WRONG_STATE, "This event has no lottery.");
    if (lottery_is_open(context, event))
        return refuse(event, STATUS_WRONG_STATE, "Entries are still open.");
    if (!lottery_is_undrawn(event))
        return refuse(event, STATUS_WRONG_STATE, "The draw has been made.");
    lottery_draw(event, request->rare->seed);
    changes_add(context, event, CHANGE_EVENT);
    return say_ok(context, event, request);
}

const OpRules DRAW_OP = {
    "draw",         OP_ANSWERS_AFTER_UPKEEP, .fields = FIELD(SEED), .required = FIELD(SEED),
    .decide = draw, .replay = replay_event,
};
