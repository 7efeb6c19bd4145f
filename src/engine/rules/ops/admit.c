/* Promoting out of turn. */
#include "rules/line/waitlist.h"
#include "rules/ops/named.h"

static Result admit(Context *context, Event *event, const Request *request)
{
    Registration *waiter;
    PASS_OR_RETURN(named_find(context, event, request, &waiter));
    if (!registration_is_in_line(&waiter->row) && waiter->row.state != STATE_ENTERED)
        return describe_wrong_state(context, event, waiter,
                                    "Only one who waits or has entered can be admitted.");
    PASS_OR_RETURN(waitlist_promote(context, event, waiter, true));
    return describe_registration(context, event, waiter);
}

const OpRules ADMIT_OP = {
    "admit",
    OP_MAY_BE_STEP,
    NAMING_FIELDS,
    FIELD(REGISTRATION),
    .prefetch = named_prefetch,
    .decide = admit,
    .replay = named_describe,
    .takes_places = always_takes_places,
};
