/* Adding a file's codes to a pool, which is created if it is missing. It blocks. */
#pragma once

#include "files/codefile.h"
#include "producer/client.h"

typedef struct {
    const char *event;
    bool case_sensitive;
    int64_t expires_ms; /* Or NONE. */
} PoolOptions;

/* Prints what was added, and returns the exit status. */
int code_sender_send(RetryingClient *client, const CodeFile *file, PoolOptions pool);
