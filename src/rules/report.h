/* Making replies out of how things stand. They live in the batch's arena. A call that returns NULL
 * wants rows first. */
#pragma once

#include "rules/batch.h"

Reply *report_event(Event *event);
Reply *report_registration(Registration *registration);

/* For one that has just joined the waitlist, whose position is known however long the line. */
Reply *report_joined(Registration *registration);

/* With no message, it is the start of a reply that refuses nothing. */
Reply *report_refusal(Event *event, Status status, const char *message);
Reply *report_invalid(Event *event, const char *field, const char *message);
Reply *report_full(Event *event, const OptionSet *options, int64_t quantity);
Reply *report_user_limit(Event *event, User *user);

/* Refusals that also describe the registration. */
Reply *report_refusal_of(Registration *registration, Status status, const char *message);
Reply *report_wrong_state(Registration *registration, const char *message);
