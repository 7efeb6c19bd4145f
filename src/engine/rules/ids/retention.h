/* How long a request is remembered, so that it takes effect once however late a repeat comes.
 *
 *     it made a registration, or names one    until `archive` has removed those
 *     it changed something else               until `archive` has passed its time
 *     any other                               for REMEMBER_MS, which is also the least for all
 *
 * The registrations that a request made are its record, or are counted in its cart's. This module
 * finds what else it is kept for. The context's arena owns the lists. */
#pragma once

#include "rules/ids/requests.h"

/* Asks for the registrations that the request names, even those of steps that may never run. */
bool retention_need(Context *context, Event **events, const Request *request);

/* Both are for a request that has just been decided. The list is of KeptFor. */
int64_t retention_count_made(Event **events, const Request *request);
List retention_list(Context *context, Event **events, const Request *request, bool has_changed);
