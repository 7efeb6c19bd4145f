/* The handlers that push requests to the queue. Each change is logged, without a user or data. */
#pragma once

#include "console/http.h"
#include "console/shared.h"

/* Sends the request in the body, and answers with the daemon's reply. A 504 means that the
 * request was sent and may yet take effect. Any other failure means that it was not sent. */
void changes_send(Console *console, Exchange *exchange);

/* Finds out what became of a request, without carrying it out: the request is sent again with a
 * deadline that has passed. The reply is a replay if the first try was decided. Otherwise it is
 * `too_late`, which the daemon remembers, so a first try that is still on its way does nothing. */
void changes_settle(Console *console, Exchange *exchange);

/* As changes_send(), for the ops that only read. */
void changes_ask(Console *console, Exchange *exchange);

/* Runs `headcount erase` for the body's `user`. Its `places` is keep, withdraw or cancel. */
void changes_erase(Console *console, Exchange *exchange);
