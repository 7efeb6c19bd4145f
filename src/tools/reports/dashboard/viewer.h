/* Looking at both servers and printing the dashboard, once or each second. It blocks. */
#pragma once

#include "base/config.h"

typedef struct {
    const char *event;   /* Or NULL. */
    const char *order;   /* Or NULL. It is shown in place of the events. */
    const char *pattern; /* That the events' names must match, or NULL. */
    int64_t limit;
    bool as_json;
    bool watches;
} ViewOptions;

/* Returns the exit status. */
int viewer_run(const Config *config, const ViewOptions *options);
