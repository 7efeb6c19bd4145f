/* The state that the console's handlers share. server_run() owns it, and outlasts every handler. */
#pragma once

#include "base/endpoint.h"
#include "console/logins.h"
#include "console/monitor.h"
#include "console/readers.h"

typedef struct {
    const Config *config;
    bool is_read_only;
    Endpoint listener;
    char machine[256];
    /* A browser sends a cookie to every port of a host. The name includes the port, so that two
     * consoles on one host do not overwrite each other's cookie. */
    char cookie_name[32];
    Logins logins;
    Readers readers;
    Monitor monitor;
    sem_t command_slots; /* Lets at most MAX_SUBPROCESSES commands run at once. */
} Console;
