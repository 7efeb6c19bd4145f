/* Erasing one user from every event and from Redis, and printing what went. It blocks. */
#pragma once

#include "base/config.h"
#include "base/problem.h"

typedef struct {
    const char *user;
    bool cancels, leaves_in_line;
    int64_t patience_ms;
} EraseOptions;

bool user_erasure_run(const Config *config, const EraseOptions *options, Problem *problem);
