/* Sending a checked file's requests in order, and printing what became of them. */
#pragma once

#include "files/load/checked_file.h"
#include "files/load/history.h"

/* Returns the exit status. */
int sender_send(RetryingClient *client, CheckedFile *checked, History *history);
