/* Sending a checked file's rows in order, and printing what became of them. */
#pragma once

#include "cli/load/outcomes.h"
#include "cli/load/request_file.h"
#include "cli/load/row_id.h"

/* Sends the next `row_count` rows, which must all be good, and counts them in `outcomes`. */
bool sender_send(RetryingClient *client, RequestFile *file, size_t row_count, const LoadHash *hash,
                 Outcomes *outcomes, Problem *problem);
