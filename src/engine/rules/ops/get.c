/* Reading an event or a registration. */
#include "rules/ops/named.h"

static Result get_registration(Context *context, Event *event, const Request *request)
{
    Registration *registration;
    PASS_OR_RETURN(named_find(context, event, request, &registration));
    return describe_registration(context, event, registration);
}

const OpRules GET_REGISTRATION_OP = {
    "get_registration",       OP_ONLY_READS | OP_MAY_BE_STEP, NAMING_FIELDS,
    FIELD(REGISTRATION),      .prefetch = named_prefetch,     .decide = get_registration,
    .replay = named_describe,
};

const OpRules GET_EVENT_OP = {"get_event", OP_ONLY_READS, .decide = replay_event};
