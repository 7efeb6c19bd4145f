/* Server settings that weaken a promise or the speed, but with which the daemon still runs. */
#pragma once

#include <mysql.h>

#include "store/client/task.h"

typedef void Warn(const char *format, ...);

/* Blocks, and calls `warn` for each one that weakens a promise. */
void warn_of_server_settings(MYSQL *mysql, Warn *warn);

/* Warns if the tables have outgrown the buffer pool. Initialise it before each run. */
typedef struct {
    Task task;
    Warn *warn;
    bool has_warned;
    bool has_asked;
} SizeCheck;

void size_check_init(SizeCheck *check, Warn *warn);
