#include "rules/ops/register.h"

#include "rules/ops/checks.h"
#include "rules/parts/lottery.h"
#include "rules/parts/transition.h"
#include "rules/kinds/seats/seats.h"
#include "rules/parts/users.h"
#include "rules/parts/waitlist.h"

/* A request on its way through the checks. */
typedef struct {
    const Request *request;
    Ask ask; /* For the least that it will take. */
    Numbers seats;
    const Code *code;
    bool can_wait;
    bool enters;
    bool sits_apart;
} Application;

static Fault complete(Request *request)
{
    Fault fault = complete_seats(request);
    if (fault.field)
        return fault;
    request->quantity = MAX_OF(request->quantity, 1);
    if (request->code.spelling && request->quantity > 1)
        return (Fault){"quantity", "must be 1 with a code"};
    if (request->min_quantity > request->quantity)
        return (Fault){"min_quantity", "is more than quantity"};
    if (request->min_quantity == request->quantity)
        request->min_quantity = 0;
    if (request->min_quantity && request->rare->seats.count)
        return (Fault){"min_quantity", "cannot go with seats, which are all or nothing"};
    return no_fault();
}

static void prefetch(Context *context, Event *event, const Request *request)
{
    users_need(context, event, event_key(event, request->user));
    if (request->code.spelling)
        code_rows_need(context, event, request->code);
    else if (request->op == OP_REGISTER && event_available(event) > 0)
        free_codes_prefetch(context, event, MIN_OF(request->quantity, MAX_POOL_QUANTITY));
    if (request->rare->seats.count)
        check_seats_exist(context, event, request, &(Numbers){0});
    prefetch_registration(context, event, request, request->id);
}

static Reply *check_user_is_given(Event *event, const Application *application)
{
    const Request *request = application->request;
    bool has_limits = !request_overrides(request, OVERRIDE_USER_LIMIT);
    if (request->user.spelling)
        return NULL;
    if (has_limits && event->row.settings.max_per_user != NONE)
        return reply_invalid(event, "user", "This event has max_per_user, so user is required.");
    EACH (const Option, option, application->ask.options->options)
        if (has_limits && option->row.settings.max_per_user != NONE)
            return reply_invalid(event, "user", "An option has max_per_user, so user is required.");
    return application->enters ? reply_invalid(event, "user", "A lottery entry needs a user.")
                               : NULL;
}

/* Whether it makes sense for this event. */
static Result check_fields(Context *context, Event *event, Application *application)
{
    const Request *request = application->request;
    OptionSet *options = options_set_of(context, event, request->options);
    Result result = decided(check_options(event, options));
    if (check_passed(result) && request->rare->seats.count)
        result = check_picked_seats(context, event, request, &application->seats, &options, NULL);
    application->ask.options = options;
    if (check_passed(result))
        result = decided(check_user_is_given(event, application));
    if (check_passed(result))
        result = decided(check_quantity(event, request->quantity));
    if (!check_passed(result) || !request->code.spelling)
        return result;
    if (code_rows_need(context, event, request->code))
        return needs_rows();
    application->code = code_rows_find(event, request->code);
    return decided(application->code
                       ? NULL
                       : reply_new(event, STATUS_UNKNOWN_CODE, "This event has no such code."));
}

static Reply *check_time(const Context *context, const Event *event, const Application *application)
{
    if (event->row.cancelled)
        return reply_new(event, STATUS_CLOSED, "This event has been cancelled.");
    Window window = request_overrides(application->request, OVERRIDE_WINDOW)
                        ? (Window){NONE, NONE}
                        : window_of(application->ask.options, window_of_event(event));
    Reply *refusal = check_is_open(context, event, window);
    if (!refusal && lottery_is_undrawn(event) && !application->ask.ignores_line &&
        !(application->enters && application->can_wait))
        refusal =
            reply_new(event, STATUS_NOT_OPEN,
                      application->enters ? "Until the draw, only a request that can wait is taken."
                                          : "Entries have closed, and the draw is to come.");
    if (!refusal)
        refusal = check_not_closed(context, event, window);
    return refusal ? refusal : check_pool_is_valid(context, event);
}

static Result check_limits(Context *context, Event *event, const Application *application)
{
    RegistrationRow next = {.state = application->enters ? STATE_ENTERED : STATE_CONFIRMED,
                            .quantity = application->ask.quantity,
                            .options = application->ask.options->json,
                            .user_key = event_key(event, application->request->user)};
    if (!event->limits_users)
        return decided(NULL);
    return check_user_limits(context, event, application->request, &(RegistrationRow){0}, &next);
}

static Reply *check_choice_is_free(Context *context, Event *event, const Application *application)
{
    const Code *code = application->code;
    if (!code || (code->row.state == CODE_FREE && !code_has_expired(context, code)))
        return check_seats_are_free(event, application->seats);
    return reply_code_taken(event, code);
}

/* For min_quantity: as many as every limit allows. */
static int64_t most_that_fit(Context *context, Event *event, const Application *application)
{
    const Request *request = application->request;
    const OptionSet *options = application->ask.options;
    Room room = room_of(context, event, application->ask.ignores_line);
    int64_t limits[] = {room_for(&room, options),
                        user_allowance(event, request, event_key(event, request->user), options),
                        seats_most_together(context, event, options, application->sits_apart)};
    int64_t most = request->quantity;
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        most = MIN_OF(most, limits[i]);
    return most;
}

static void give_places(Context *context, Event *event, const Application *application,
                        RegistrationRow *next)
{
    const Request *request = application->request;
    if (request->min_quantity)
        next->quantity = most_that_fit(context, event, application);
    if (application->code)
        next->codes =
            numbers_text(event->arena, (Numbers){(int64_t[]){application->code->row.ordinal}, 1});
    if (application->seats.count)
        next->seats = numbers_text(event->arena, application->seats);
    registration_give_places(context, next,
                request->seconds ? request->seconds : event->row.settings.hold_seconds);
    if (application->ask.ignores_line)
        SET(context, event->is_served, false);
}

static Result accept(Context *context, Event *event, const Application *application, bool waits)
{
    Registration *registration = registrations_create(context, event, application->request);
    RegistrationRow next = registration->row;
    next.options = application->ask.options->json;
    next.quantity = application->request->quantity;
    next.sits_apart = application->sits_apart;
    if (application->enters) {
        next.state = STATE_ENTERED;
        next.priority = application->request->priority;
    } else if (waits) {
        next.state = STATE_WAITING;
    } else {
        give_places(context, event, application, &next);
    }
    if (transition_apply(context, event, registration, next, CODES_VOIDED) != DECIDED)
        return needs_rows();
    if (!waits)
        return describe_registration(context, event, registration);
    waitlist_note_newcomer(context, event, registration);
    return describe_newcomer(context, event, registration);
}

Result register_take_places(Context *context, Event *event, const Request *request)
{
    bool ignores_line = request_overrides(request, OVERRIDE_LINE);
    bool has_choice = request->code.spelling || request->rare->seats.count;
    Application application = {
        .request = request,
        .ask = {.quantity = request->min_quantity ? request->min_quantity : request->quantity,
                .ignores_line = ignores_line},
        .can_wait = !request->never_waits && !request->min_quantity && !has_choice,
        .enters = lottery_is_open(context, event) && !ignores_line,
        .sits_apart = request->sits_apart && event->row.settings.seats};

    Result result = check_fields(context, event, &application);
    if (check_passed(result))
        result = decided(check_time(context, event, &application));
    if (check_passed(result))
        result = check_limits(context, event, &application);
    if (check_passed(result) && has_choice)
        result = decided(check_choice_is_free(context, event, &application));
    if (!check_passed(result))
        return result;

    bool wants_block = !application.sits_apart && !application.seats.count;
    Reply *full = application.enters ? NULL
                                     : check_room(context, event, application.ask,
                                                  wants_block ? application.ask.quantity : 0);
    bool may_wait =
        application.can_wait && waitlist_is_open(context, event) && !lottery_is_undrawn(event);
    return full && !may_wait ? decided(full) : accept(context, event, &application, full != NULL);
}

#define TAKING_FIELDS                                                                     \
    (FIELD(USER) | FIELD(QUANTITY) | FIELD(MIN_QUANTITY) | FIELD(OPTIONS) | FIELD(DATA) | \
     FIELD(WAIT) | FIELD(OVERRIDE) | FIELD(CODE) | FIELD(PRIORITY) | FIELD(SEATS) |       \
     FIELD(TOGETHER))

const OpRules REGISTER_OP = {
    "register",
    OP_MAY_BE_STEP | OP_MAY_REGISTER,
    TAKING_FIELDS,
    .complete = complete,
    .prefetch = prefetch,
    .decide = register_take_places,
    .replay = replay_registration,
    .takes_places = always_takes_places,
};

const OpRules HOLD_OP = {
    "hold",
    OP_MAY_BE_STEP | OP_MAY_REGISTER,
    TAKING_FIELDS | FIELD(SECONDS),
    .complete = complete,
    .prefetch = prefetch,
    .decide = register_take_places,
    .replay = replay_registration,
    .takes_places = always_takes_places,
};
