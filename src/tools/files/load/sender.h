/* Sending a checked file's rows in order, and printing what became of them. */
#pragma once

#include "files/load/joined_file.h"
#include "files/load/outcomes.h"

/* Sends the good rows, and counts them in `outcomes`. */
bool sender_send(RetryingClient *client, const CheckedFile *checked, Outcomes *outcomes,
                 Problem *problem);
