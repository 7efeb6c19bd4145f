/* The handlers that change things, always by way of the queue. Each logs what it sends, without a
 * user or data. */
#pragma once

#include "console/http.h"
#include "console/shared.h"

/* Sends the request in the body, and answers with the daemon's reply. A 504 means that it was sent
 * and may yet take effect; any other refusal, that it was not sent. */
void changes_send(Console *console, Exchange *exchange);

/* Runs `headcount erase` for the body's `user`. Its `places` is keep, withdraw or cancel. */
void changes_erase(Console *console, Exchange *exchange);
