/* The handlers that only read, and answer in JSON. */
#pragma once

#include "console/http.h"
#include "console/shared.h"
#include "reports/browse/reading.h"

/* Reads the request's body. If the body is no question, this answers 400 and returns false. */
bool questions_read(Exchange *exchange, Question *question);

/* Answers with what `browse` reads from the database. */
void questions_browse(Console *console, Exchange *exchange, void (*browse)(Reading *reading),
                      bool is_in_event);

/* Whether the daemon and each server are there. */
void questions_status(Console *console, Exchange *exchange);

/* The queue's rate and backlog over the last few minutes. */
void questions_traffic(Console *console, Exchange *exchange);

/* The newest rejected messages. */
void questions_rejected(Console *console, Exchange *exchange);

/* An event's entries among the newest of the change feed. */
void questions_feed(Console *console, Exchange *exchange);
