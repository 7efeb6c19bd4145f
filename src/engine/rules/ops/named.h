/* What the ops that name a registration share. */
#pragma once

#include "rules/ops/op.h"

#define NAMING_FIELDS (FIELD(REGISTRATION) | FIELD(ONLY_IF))

/* The registration that a leaf names, or that it makes. NULL if there is none, or it is not loaded.
 */
Registration *named_registration(Event *event, const Request *leaf);
bool named_need(Context *context, Event *event, const Request *leaf);

/* For the `complete` of an op that takes a `ticket` in place of a `registration`. */
Fault named_complete_ticket(Request *request);

/* Whether the leaf names a loaded registration by a ticket that has been revoked. */
bool named_is_by_void_ticket(Event *event, const Request *leaf);

/* Finds the registration, and checks the request's `only_if`. */
Result named_find(Context *context, Event *event, const Request *request,
                  Registration **registration);

/* named_prefetch() and named_describe() also serve a request that makes a registration. */
void named_prefetch(Context *context, Event *event, const Request *request);
Rule named_describe;

/* For a change that gains no places: makes it, and describes the registration. */
Result named_update(Context *context, Event *event, Registration *registration,
                    RegistrationRow next, unsigned transition_flags);
