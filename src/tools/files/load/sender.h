/* Sending a checked file's requests in order, and printing what became of them. */
#pragma once

#include "files/load/checked_file.h"
#include "files/load/history.h"

/* Both return the exit status. The second is for a dry run, and sends nothing. */
int sender_send(RetryingClient *client, CheckedFile *checked, History *history);
int sender_show_first(CheckedFile *checked);
