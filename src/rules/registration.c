#include "rules/registration.h"

#include "rules/lane.h"
#include "rules/pool.h"
#include "rules/report.h"

static void mark_changed(Registration *registration)
{
    Event *event = registration->event;
    if (registration->changed)
        return;
    SET(event->batch, registration->changed, true);
    APPEND(event->batch, event->changed_registrations, registration);
}

Registration *registration_create(Event *event, const Request *request, User *user,
                                  OptionSet *options)
{
    Batch *batch = event->batch;
    Name *name = event_name(event, request->id);
    REQUIRE(!name->registration);
    ADD(batch, event->counts.last_seq, 1);

    Registration *registration = ARENA_NEW(&batch->arena, Registration);
    *registration = (Registration){
        .event = event,
        .name = request->id,
        .seq = event->counts.last_seq,
        .fingerprint = NONE,
        .created_ms = batch->now_ms,
        .user = user,
        .user_spelling = request->user.spelling,
        .options = options,
        .data = request->data,
        .is_hold = request->op == OP_HOLD,
        .state = STATE_CANCELLED,
        .expires_ms = NONE,
        .is_new = true,
        .stored_state = STATE_CANCELLED,
        .stored_expires_ms = NONE,
    };
    SET(batch, name->registration, registration);
    if (user)
        APPEND(batch, user->registrations, registration);
    return registration;
}

static void add_to_tally(Batch *batch, Tally *tally, State state, int64_t places)
{
    if (state == STATE_CONFIRMED)
        ADD(batch, tally->confirmed, places);
    else
        ADD(batch, tally->held, places);
}

/* Counts it in with a `sign` of 1, and out with -1. */
static void count(Registration *registration, int64_t sign)
{
    Event *event = registration->event;
    Batch *batch = event->batch;
    State state = registration->state;
    int64_t places = sign * registration->quantity;
    if (!state_is_live(state))
        return;
    if (registration->user)
        ADD(batch, registration->user->gained_places, places);
    if (state == STATE_WAITING) {
        ADD(batch, event->counts.waiting, sign);
        return;
    }
    add_to_tally(batch, &event->counts.tally, state, places);
    EACH (Option, option, registration->options->options) {
        add_to_tally(batch, &option->tally, state, places);
        SET(batch, option->changed, true);
    }
}

bool registration_move(Registration *registration, State state, int64_t quantity)
{
    Event *event = registration->event;
    Batch *batch = event->batch;
    State old_state = registration->state;
    bool keeps_quantity = quantity == registration->quantity;
    if (state == old_state && keeps_quantity)
        return true;
    if (old_state == STATE_WAITING && !lane_leave(registration))
        return false;
    if (event->terms.codes &&
        !pool_fit_codes(registration, state == STATE_CONFIRMED ? quantity : 0))
        return false;

    count(registration, -1);
    SET(batch, registration->state, state);
    SET(batch, registration->quantity, quantity);
    count(registration, 1);

    if (state == STATE_WAITING)
        lane_join(registration);

    bool keeps_places = old_state == STATE_HELD && state == STATE_CONFIRMED && keeps_quantity;
    if (state_is_live(old_state) && !keeps_places)
        SET(batch, event->waitlist.served, false);
    mark_changed(registration);
    return true;
}

bool registration_grant(Registration *registration, int64_t quantity, int64_t seconds)
{
    if (!registration->is_hold)
        return registration_move(registration, STATE_CONFIRMED, quantity);
    registration_hold_for(registration, seconds);
    return registration_move(registration, STATE_HELD, quantity);
}

void registration_hold_for(Registration *registration, int64_t seconds)
{
    Batch *batch = registration->event->batch;
    int64_t expires_ms = batch->now_ms + seconds * SECOND_MS;
    if (expires_ms <= registration->expires_ms)
        return;
    SET(batch, registration->expires_ms, expires_ms);
    mark_changed(registration);
}

bool registration_notify(Registration *registration, const char *type)
{
    Event *event = registration->event;
    Batch *batch = event->batch;
    const Reply *reply = report_registration(registration);
    if (!reply)
        return false;
    ADD(batch, event->counts.last_notice, 1);
    Notice *notice = ARENA_NEW(&batch->arena, Notice);
    *notice = (Notice){event->counts.last_notice, type, reply};
    APPEND(batch, event->notices, notice);
    return true;
}

int registration_compare_age(const void *a, const void *b)
{
    return COMPARE((*(const Registration *const *)a)->seq, (*(const Registration *const *)b)->seq);
}
