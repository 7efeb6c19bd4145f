/* Taking new places: register and hold. */
#include "rules/ops.h"

#include "rules/pool.h"
#include "rules/registration.h"
#include "rules/report.h"
#include "rules/room.h"
#include "rules/waitlist.h"

static Reply *check_request(Event *event, const Request *request, const OptionSet *options)
{
    EACH (const Option, option, options->options)
        if (!option->exists)
            return report_invalid(event, "options",
                                  arena_format(&event->batch->arena,
                                               "This event has no option \"%s\".", option->name));
    if (event->terms.max_per_user != NONE && !request->user.spelling)
        return report_invalid(event, "user", "This event has max_per_user, so user is required.");
    if (event->terms.codes && request->quantity > MAX_POOL_QUANTITY)
        return report_invalid(event, "quantity", "In a code pool, quantity is at most 1000.");
    return NULL;
}

static Reply *check_window(Event *event)
{
    int64_t now_ms = event->batch->now_ms;
    if (event->terms.opens_ms != NONE && now_ms < event->terms.opens_ms)
        return report_refusal(event, STATUS_NOT_OPEN, "This event is not open yet.");
    if (event->terms.closes_ms != NONE && now_ms >= event->terms.closes_ms)
        return report_refusal(event, STATUS_CLOSED, "This event has closed.");
    if (pool_has_expired(event))
        return report_refusal(event, STATUS_CLOSED, "This pool's codes have expired.");
    return NULL;
}

static Reply *join_waitlist(Registration *registration, int64_t quantity)
{
    REQUIRE(registration_move(registration, STATE_WAITING, quantity));
    waitlist_note_newcomer(registration);
    return report_joined(registration);
}

static Reply *grant(Registration *registration, const Request *request, int64_t quantity)
{
    int64_t seconds = request->seconds ? request->seconds : registration->event->terms.hold_seconds;
    return registration_grant(registration, quantity, seconds) ? report_registration(registration)
                                                               : NULL;
}

Reply *op_register_for_code(Event *event, const Request *request, Code *code)
{
    OptionSet *options = event_option_set(event, request->options_json, request->options);
    Reply *refusal = check_request(event, request, options);
    if (!refusal)
        refusal = check_window(event);
    if (refusal)
        return refusal;

    const char *user_key = event_key(event, request->user);
    User *user = user_key ? event_user(event, user_key) : NULL;
    if (!room_has_user(event, user))
        return NULL;
    int64_t least = request->min_quantity ? request->min_quantity : request->quantity;
    int64_t user_room = room_for_user(event, user);
    if (user_room < least)
        return report_user_limit(event, user);

    int64_t room = room_for(event, options);
    bool may_wait = event->terms.waitlist && request->wait && !request->min_quantity && !code;
    if (room < least && !may_wait)
        return report_full(event, options, least);

    Registration *registration = registration_create(event, request, user, options);
    if (room < least)
        return join_waitlist(registration, request->quantity);
    if (code)
        pool_give(registration, code);
    return grant(registration, request, MIN_OF(request->quantity, MIN_OF(room, user_room)));
}

Reply *op_register(Event *event, const Request *request)
{
    return op_register_for_code(event, request, NULL);
}
