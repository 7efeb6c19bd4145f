/* Changing a registration in place. Only increases are checked. */
#include <inttypes.h>

#include "rules/kinds/kinds.h"
#include "rules/line/waitlist.h"
#include "rules/ops/named.h"
#include "rules/places/grant.h"
#include "rules/places/owners.h"
#include "rules/places/tickets.h"
#include "rules/places/transition.h"
#include "rules/places/user_limits.h"
#include "rules/places/users.h"

#define PLACE_FIELDS (FIELD(QUANTITY) | FIELD(ADD) | FIELD(NEW_OPTIONS) | FIELD(SEATS))
#define CHANGING_FIELDS \
    (PLACE_FIELDS | FIELD(USER) | FIELD(DATA) | FIELD(REPLACE_CODES) | FIELD(NEW_TICKET))

static Fault complete(Request *request)
{
    FieldSet changing = request->stated & CHANGING_FIELDS;
    if (!request->rare->renews_ticket)
        changing &= ~FIELD(NEW_TICKET);
    if (!changing)
        return (Fault){
            "quantity",
            "or add, options, user, data, seats, replace_codes or new_ticket is required"};
    if (changing & FIELD(ADD) && changing & (FIELD(QUANTITY) | FIELD(SEATS)))
        return (Fault){"add", "cannot go with quantity or seats"};
    if (request->wishes && changing != FIELD(NEW_OPTIONS))
        return (Fault){"wait", "is only for a change of options alone"};
    return request_count_picks(request);
}

static void prefetch(Context *context, Event *event, const Request *request)
{
    named_prefetch(context, event, request);
    const Registration *registration = registrations_find(event, request->registration);
    if (request->user.spelling)
        users_need(context, event, event_key(event, request->user));
    else if (registration)
        users_need(context, event, registration->row.user_key);
}

static bool takes_places(const Request *request)
{
    return request->stated & PLACE_FIELDS;
}

/* Gives the options that the request names, or NULL. */
static Result check_fields(Context *context, Event *event, const Request *request, Picks *picks,
                           OptionSet **options)
{
    *options = NULL;
    if (request->stated & FIELD(NEW_OPTIONS)) {
        *options = options_set_of(context, event, request->options);
        PASS_OR_RETURN(options_check(event, *options));
    }
    PASS_OR_RETURN(kind_check_quantity(event, request->quantity));
    PASS_OR_RETURN(kinds_pick(context, event, request, picks, options));
    return *options ? options_check_enough(event, *options) : passed();
}

static Result check_state(Context *context, const Event *event, const Grant *grant)
{
    int64_t state = grant->registration->row.state;
    if (!state_is_live(state))
        return describe_wrong_state(context, event, grant->registration,
                                    "It has ended, and cannot be changed.");
    if (grant->picks.items.count && !state_takes_places(state))
        return describe_wrong_state(context, event, grant->registration,
                                    "Seats cannot be picked while it waits.");
    return passed();
}

static Result check_data_is_replaced(const Event *event, const Request *request,
                                     const RegistrationRow *row)
{
    if (request->data.json || !owners_has_data(row) || !owners_passes_on(event, row, request->user))
        return passed();
    return refuse_invalid(event, "data",
                          "It has data, so a transfer must say what the new owner gets. "
                          "\"data\":{} gives nothing.");
}

static Result check_sum(const Event *event, const RegistrationRow *row, int64_t added)
{
    int64_t most = event->kind->most_quantity;
    if (!added || row->quantity + added <= most)
        return passed();
    return refuse_invalid(
        event, "add",
        arena_format(event->arena, "That would take its quantity above %" PRId64 ".", most));
}

static Result check_keeps_used(Context *context, const Event *event, const Grant *grant)
{
    if (grant->next.quantity >= registration_used_places(&grant->registration->row))
        return passed();
    return describe_refusal(context, event, grant->registration, STATUS_ALREADY_REDEEMED,
                            "More places than that were used: cancel them with returned.");
}

/* Picks bring their price class with them. */
static void draft(Context *context, Event *event, const Request *request, Grant *grant,
                  const OptionSet *options)
{
    RegistrationRow *next = &grant->next;
    *next = grant->registration->row;
    const OptionSet *has = options_set(event, next->options);
    if (!options && grant->picks.items.count)
        options =
            options_swap(context, event, has, options_class_of(has), grant->picks.price_class);
    if (options)
        next->options = options->json;
    if (request->quantity)
        next->quantity = request->quantity;
    next->quantity += request->rare->added;
    if (request->stated & FIELD(NEW_TOGETHER) && kind_has_blocks(event))
        next->sits_apart = request->sits_apart;
    if (takes_places(request))
        next->wants = NULL;
    if (request->rare->renews_ticket)
        tickets_renew(context, event, next);
    owners_change(context, event, request, next);
}

static bool may_wish(const Context *context, const Event *event, const Request *request,
                     const Grant *grant)
{
    return request->wishes && !request->never_waits && grant->next.state == STATE_CONFIRMED &&
           waitlist_is_open(context, event);
}

static Result wish(Context *context, Event *event, const Grant *refused)
{
    RegistrationRow next = refused->registration->row;
    next.wants = refused->next.options ? refused->next.options : "[]";
    next.sits_apart = refused->next.sits_apart;
    registration_take_turn(context, event, &next);
    if (transition_apply(context, event, refused->registration, next, 0) != DECIDED)
        return needs_rows();
    return describe_newcomer(context, event, refused->registration);
}

static Result change(Context *context, Event *event, const Request *request)
{
    Grant grant = {.waivers = request->overrides};
    OptionSet *options;
    PASS_OR_RETURN(check_fields(context, event, request, &grant.picks, &options));
    PASS_OR_RETURN(named_find(context, event, request, &grant.registration));
    PASS_OR_RETURN(check_state(context, event, &grant));
    PASS_OR_RETURN(check_data_is_replaced(event, request, &grant.registration->row));
    PASS_OR_RETURN(check_sum(event, &grant.registration->row, request->rare->added));

    const RegistrationRow was = grant.registration->row;
    draft(context, event, request, &grant, options);
    PASS_OR_RETURN(user_limits_check_named(event, &was, &grant.next, request->overrides));
    PASS_OR_RETURN(check_keeps_used(context, event, &grant));
    PASS_OR_RETURN(kinds_give_up(context, event, request, &grant.next, &grant.replaced));

    Result result = grant_places(context, event, &grant);
    if (result_is(result, STATUS_FULL) && may_wish(context, event, request, &grant))
        return wish(context, event, &grant);
    PASS_OR_RETURN(result);
    return describe_registration(context, event, grant.registration);
}

const OpRules CHANGE_OP = {
    "change",
    OP_MAY_BE_STEP,
    FIELD(REGISTRATION) | CHANGING_FIELDS | FIELD(WISH) | FIELD(NEW_TOGETHER) | FIELD(ONLY_IF) |
        FIELD(OVERRIDE),
    FIELD(REGISTRATION),
    .complete = complete,
    .prefetch = prefetch,
    .decide = change,
    .replay = named_describe,
    .takes_places = takes_places,
};
