#include "rules/ops/checks.h"

#include "base/text.h"
#include "rules/parts/lanes.h"
#include "rules/parts/transition.h"
#include "rules/kinds/seats/seats.h"
#include "rules/parts/users.h"

Reply *check_options(Event *event, const OptionSet *options)
{
    const Option *missing = options_first_missing(options);
    if (missing)
        return reply_invalid(
            event, "options",
            arena_format(event->arena, "This event has no option \"%s\".", missing->row.name));
    if (seats_class_count(options) > 1)
        return reply_invalid(event, "options",
                             "A registration has one price class: mix them in an all.");
    return NULL;
}

Reply *check_quantity(const Event *event, int64_t quantity)
{
    if (event->row.settings.codes && quantity > MAX_POOL_QUANTITY)
        return reply_invalid(event, "quantity", "In a code pool, quantity is at most 1000.");
    if (event->row.settings.seats && quantity > MAX_SEATED_QUANTITY)
        return reply_invalid(event, "quantity", "With seats, quantity is at most 100.");
    return NULL;
}

Fault complete_seats(Request *request)
{
    int64_t count = request->rare->seats.count;
    if (count > MAX_SEATED_QUANTITY)
        return (Fault){"seats", "has more than 100 names"};
    if (count && request->quantity && request->quantity != count)
        return (Fault){"quantity", "is not the number of seats"};
    if (count)
        request->quantity = count;
    return no_fault();
}

Result check_seats_exist(Context *context, Event *event, const Request *request, Numbers *seats)
{
    const char *unknown;
    if (seats_need_named(context, event, request->rare->seats, seats, &unknown))
        return needs_rows();
    if (!unknown)
        return decided(NULL);
    return decided(reply_invalid(
        event, "seats", arena_format(event->arena, "This event has no seat \"%s\".", unknown)));
}

Result check_picked_seats(Context *context, Event *event, const Request *request, Numbers *seats,
                          OptionSet **options, const Option *old_class)
{
    Result result = check_seats_exist(context, event, request, seats);
    if (!check_passed(result) || !seats->count)
        return result;
    const Option *price_class = runs_seat_class(event, seats->items[0]);
    for (uint32_t i = 1; i < seats->count; i++)
        if (runs_seat_class(event, seats->items[i]) != price_class)
            return decided(reply_invalid(
                event, "seats", "These seats are of several price classes: mix them in an all."));
    if (!*options)
        return result;
    *options = options_swap(context, event, *options, old_class, price_class);
    if (seats_class_count(*options) > (price_class != NULL))
        return decided(reply_invalid(event, "options", "These seats are of another price class."));
    return result;
}

Reply *check_seats_are_free(Event *event, Numbers seats)
{
    Numbers unavailable = seats_unavailable(event, seats);
    if (unavailable.count) {
        Reply *reply = reply_new(event, STATUS_SEAT_TAKEN, "Some of these seats are not free.");
        reply->seats = seats_names(event, unavailable);
        return reply;
    }
    if (event->row.settings.no_lone_seats && runs_leave_lone_seat(event, seats))
        return reply_new(event, STATUS_LEAVES_LONE_SEAT,
                         "That would leave a lone seat beside them.");
    return NULL;
}

Result check_and_remove_codes(Context *context, Event *event, const Request *request,
                              RegistrationRow *row, int64_t *count)
{
    if (code_rows_need_each(context, event, request->rare->codes))
        return needs_rows();
    Numbers kept = numbers_parse(event->arena, state_takes_places(row->state) ? row->codes : NULL);
    uint32_t had = kept.count;
    EACH (const Spelled, text, request->rare->codes) {
        const Code *code = code_rows_find(event, *text);
        bool is_its_own =
            code && had && code->row.registration_seq == row->seq && code->row.state != CODE_VOID;
        if (!is_its_own)
            return decided(reply_new(event, STATUS_UNKNOWN_CODE,
                                     "The registration lacks one of these codes."));
        numbers_remove(&kept, code->row.ordinal);
    }
    *count = had - kept.count;
    row->codes = numbers_text(event->arena, kept);
    return decided(NULL);
}

Reply *reply_code_taken(const Event *event, const Code *code)
{
    Reply *reply = reply_new(event, STATUS_CODE_TAKEN, "This code is not free.");
    reply->code = code->row.spelling;
    return reply;
}

Reply *check_option_is_unused(const Event *event, const Option *option, bool in_use)
{
    const OptionRow *row = &option->row;
    if (!in_use && !row->tally.confirmed && !row->tally.held && !row->entered &&
        !lanes_use_option(event, option))
        return NULL;
    Reply *reply = reply_new(event, STATUS_IN_USE, "This option is in use.");
    reply->option = row->name;
    return reply;
}

Reply *check_room(Context *context, Event *event, Ask ask, int64_t together)
{
    Room room = room_of(context, event, ask.ignores_line);
    Shortage shortage = room_check(&room, ask);
    int64_t most_together = seats_most_together(context, event, ask.options, !together);
    if (!shortage.is_short && most_together >= together)
        return NULL;
    Reply *reply = describe_full(context, event, ask, shortage);
    if (most_together < together)
        reply_add_number(reply, event->arena, "most_together", most_together);
    return reply;
}

Window window_of(const OptionSet *options, Window usual)
{
    Window own = {NONE, NONE};
    EACH (const Option, option, options->options) {
        own.opens_ms = MAX_OF(own.opens_ms, option->row.settings.opens_ms);
        own.closes_ms = earlier_of(own.closes_ms, option->row.settings.closes_ms);
    }
    return (Window){own.opens_ms == NONE ? usual.opens_ms : own.opens_ms,
                    own.closes_ms == NONE ? usual.closes_ms : own.closes_ms};
}

Window window_of_event(const Event *event)
{
    return (Window){event->row.settings.opens_ms, event->row.settings.closes_ms};
}

Reply *check_is_open(const Context *context, const Event *event, Window window)
{
    if (window.opens_ms <= context->now_ms)
        return NULL;
    Reply *reply = reply_new(event, STATUS_NOT_OPEN, "This event is not open yet.");
    reply_add_number(reply, event->arena, "opens_at", window.opens_ms)->is_time = true;
    return reply;
}

Reply *check_not_closed(const Context *context, const Event *event, Window window)
{
    return time_has_come(window.closes_ms, context->now_ms)
               ? reply_new(event, STATUS_CLOSED, "This event has closed.")
               : NULL;
}

Reply *check_pool_is_valid(const Context *context, const Event *event)
{
    return codes_have_expired(context, event)
               ? reply_new(event, STATUS_CLOSED, "This pool's codes have expired.")
               : NULL;
}

/* What a row adds to a user's total: with an option, or with NULL in all. */
static int64_t places_of(Event *event, const RegistrationRow *row, const char *user_key,
                         const Option *option)
{
    bool counts = state_is_live(row->state) && text_equals(row->user_key, user_key) &&
                  (!option || list_has(options_set(event, row->options)->options, option) ||
                   list_has(options_set(event, row->wants)->options, option));
    return counts ? row->quantity : 0;
}

static Excess excess_in(Event *event, const RegistrationRow *row, const RegistrationRow *next,
                        const Option *option)
{
    const char *key = next->user_key;
    int64_t limit = option ? option->row.settings.max_per_user : event->row.settings.max_per_user;
    if (limit == NONE)
        return (Excess){false};
    int64_t rise = places_of(event, next, key, option) - places_of(event, row, key, option);
    return (Excess){rise > 0 && users_places(event, key, option) + rise > limit, limit, option};
}

static bool is_second_entry(Event *event, const RegistrationRow *row, const RegistrationRow *next)
{
    bool was_theirs = row->state == STATE_ENTERED && text_equals(row->user_key, next->user_key);
    return next->state == STATE_ENTERED && !was_theirs && users_entries(event, next->user_key) > 0;
}

Excess find_excess(Event *event, const Request *request, const RegistrationRow *row,
                   const RegistrationRow *next)
{
    if (!next->user_key || !event->limits_users)
        return (Excess){false};
    bool has_limits = !request_overrides(request, OVERRIDE_USER_LIMIT);
    Excess excess = has_limits ? excess_in(event, row, next, NULL) : (Excess){false};
    if (!excess.is_over && is_second_entry(event, row, next))
        excess = (Excess){true, NONE};
    for (int wanted = 0; wanted <= 1; wanted++)
        EACH (const Option, option,
              options_set(event, wanted ? next->wants : next->options)->options)
            if (has_limits && !excess.is_over)
                excess = excess_in(event, row, next, option);
    return excess;
}

Result check_user_limits(Context *context, Event *event, const Request *request,
                         const RegistrationRow *row, const RegistrationRow *next)
{
    if (users_need(context, event, next->user_key))
        return needs_rows();
    Excess excess = find_excess(event, request, row, next);
    if (!excess.is_over)
        return decided(NULL);
    Reply *reply = reply_new(event, STATUS_USER_LIMIT,
                             excess.limit == NONE ? "This user has already entered."
                                                  : "That is more than one user may have.");
    if (users_list_oldest(context, event, next->user_key, &reply->registrations) != DECIDED)
        return needs_rows();
    reply->option = excess.option ? excess.option->row.name : NULL;
    if (excess.limit != NONE)
        reply_add_number(reply, event->arena, "max_per_user", excess.limit);
    return decided(reply);
}

int64_t user_allowance(Event *event, const Request *request, const char *user_key,
                       const OptionSet *options)
{
    int64_t allowance = INT64_MAX;
    if (!user_key || request_overrides(request, OVERRIDE_USER_LIMIT))
        return allowance;
    if (event->row.settings.max_per_user != NONE)
        allowance = event->row.settings.max_per_user - users_places(event, user_key, NULL);
    EACH (const Option, option, options->options)
        if (option->row.settings.max_per_user != NONE)
            allowance = MIN_OF(allowance, option->row.settings.max_per_user -
                                              users_places(event, user_key, option));
    return allowance;
}

static Result find_registration(Context *context, Event *event, const char *name,
                                Registration **registration)
{
    if (registrations_need(context, event, name))
        return needs_rows();
    *registration = registrations_find(event, name);
    return decided(*registration ? NULL
                                 : reply_new(event, STATUS_UNKNOWN_REGISTRATION,
                                             "This event has no such registration."));
}

Result check_registration(Context *context, Event *event, const Request *request,
                          Registration **registration)
{
    Result result = find_registration(context, event, request->registration, registration);
    if (!check_passed(result))
        return result;
    REQUIRE(*registration);
    const RegistrationRow *row = &(*registration)->row;
    const OnlyIf *only_if = &request->rare->only_if;
    if (only_if->states && !(only_if->states >> row->state & 1))
        return decided(describe_wrong_state(context, event, *registration,
                                         "Its state is not one that only_if allows."));
    if (only_if->user.spelling && !text_equals(event_key(event, only_if->user), row->user_key))
        return decided(describe_wrong_state(context, event, *registration,
                                         "Its user is not the one in only_if."));
    return result;
}

Registration *prefetch_registration(Context *context, Event *event, const Request *request,
                                    const char *name)
{
    Registration *registration = registrations_find(event, name);
    if (!registration) {
        if (request->registration)
            registrations_need(context, event, name);
        return NULL;
    }
    transition_need(context, event, registration);
    if (!registration_is_in_line(&registration->row))
        return registration;
    int64_t position;
    if (request->op == OP_RELEASE || request->op == OP_ADMIT ||
        (request->op == OP_CANCEL && !request->keep))
        lanes_prefetch_after(context, event, registration);
    else
        lanes_need_position(context, event, registration, &position);
    return registration;
}

Result replay_registration(Context *context, Event *event, const Request *request)
{
    Registration *registration;
    Result result = find_registration(
        context, event, request->registration ? request->registration : request->id, &registration);
    return check_passed(result) ? describe_registration(context, event, registration) : result;
}

Result replay_event(Context *context, Event *event, const Request *request)
{
    (void)request;
    return decided(describe_event(context, event));
}

bool always_takes_places(const Request *request)
{
    (void)request;
    return true;
}
