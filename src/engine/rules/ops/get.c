/* Reading an event or a registration. */
#include "rules/ops/named.h"
#include "rules/places/tickets.h"

static Fault complete(Request *request)
{
    return request_names_registration(request) ? named_complete_ticket(request)
                                               : (Fault){"registration", "or ticket is required"};
}

/* A repeat that names a revoked ticket must not learn the new one. */
static Result describe_with_ticket(Context *context, Event *event, const Request *request)
{
    Result result = named_describe(context, event, request);
    if (result_is(result, STATUS_CONFIRMED) && !context->is_dry_run &&
        !named_is_by_void_ticket(event, request))
        result.reply->ticket =
            tickets_text(context, event, &named_registration(event, request)->row);
    return result;
}

static Result get_registration(Context *context, Event *event, const Request *request)
{
    Registration *registration;
    PASS_OR_RETURN(named_find(context, event, request, &registration));
    return describe_with_ticket(context, event, request);
}

const OpRules GET_REGISTRATION_OP = {
    "get_registration",
    OP_ONLY_READS | OP_MAY_BE_STEP,
    NAMING_FIELDS | FIELD(TICKET),
    .complete = complete,
    .prefetch = named_prefetch,
    .decide = get_registration,
    .replay = describe_with_ticket,
};

const OpRules GET_EVENT_OP = {"get_event", OP_ONLY_READS, .decide = replay_event};
