/* The checks that several ops share. Each gives a refusal, or NULL if it passes. */
#pragma once

#include "base/numbers.h"
#include "rules/ops/op.h"
#include "rules/kinds/codes/codes.h"

/* A check that may need rows has passed if this is true of its result. */
static inline bool check_passed(Result result)
{
    return result.outcome == DECIDED && !result.reply;
}

static inline Reply *reply_invalid(const Event *event, const char *field, const char *message)
{
    return refuse_invalid(event, field, message).reply;
}

/* That they exist, and that at most one is a price class. */
Reply *check_options(Event *event, const OptionSet *options);
Reply *check_quantity(const Event *event, int64_t quantity);

/* For ops that take `seats` in place of a quantity. */
Fault complete_seats(Request *request);

/* Looks up the request's `seats`, which must exist. */
Result check_seats_exist(Context *context, Event *event, const Request *request, Numbers *seats);

/* The same for seats that are to be taken, which must be of one price class. It puts that among the
 * options, in place of `old_class` if that is not NULL. */
Result check_picked_seats(Context *context, Event *event, const Request *request, Numbers *seats,
                          OptionSet **options, const Option *old_class);

/* That picked seats are free, and leave no lone seat. */
Reply *check_seats_are_free(Event *event, Numbers seats);

/* Takes the request's `codes` out of those that the row has now, and counts them. */
Result check_and_remove_codes(Context *context, Event *event, const Request *request,
                              RegistrationRow *row, int64_t *count);
Reply *reply_code_taken(const Event *event, const Code *code);

/* That no live registration has or wants it, and that it is not `in_use` for another reason. */
Reply *check_option_is_unused(const Event *event, const Option *option, bool in_use);

/* That the ask fits, with at least `together` of its seats in one block; 0 asks for no block. */
Reply *check_room(Context *context, Event *event, Ask ask, int64_t together);

typedef struct {
    int64_t opens_ms;
    int64_t closes_ms;
} Window;

/* The options' own times replace those of `usual`. */
Window window_of(const OptionSet *options, Window usual);
Window window_of_event(const Event *event);
Reply *check_is_open(const Context *context, const Event *event, Window window);
Reply *check_not_closed(const Context *context, const Event *event, Window window);
Reply *check_pool_is_valid(const Context *context, const Event *event);

/* A limit that a user would pass. */
typedef struct {
    bool is_over;
    int64_t limit;        /* NONE for a second lottery entry. */
    const Option *option; /* NULL for the event's. */
} Excess;

/* Only increases count. `row` is the registration before, and the user must be loaded. */
Excess find_excess(Event *event, const Request *request, const RegistrationRow *row,
                   const RegistrationRow *next);
Result check_user_limits(Context *context, Event *event, const Request *request,
                         const RegistrationRow *row, const RegistrationRow *next);

/* The most that the user may add with these options. */
int64_t user_allowance(Event *event, const Request *request, const char *user_key,
                       const OptionSet *options);

/* Finds the registration that the request names, and applies its `only_if`. */
Result check_registration(Context *context, Event *event, const Request *request,
                          Registration **registration);

/* Prefetches what any op on the registration of that name needs, and gives it once it is here. */
Registration *prefetch_registration(Context *context, Event *event, const Request *request,
                                    const char *name);

/* Replays: the registration that the request names or made, and the event. */
Rule replay_registration;
Rule replay_event;

bool always_takes_places(const Request *request);
