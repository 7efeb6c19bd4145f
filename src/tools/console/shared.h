/* The state that the console's handlers share. The command owns it until the last has returned. */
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
    char cookie_name[32]; /* It names the port: a browser sends a cookie to all of a host's. */
    Logins logins;
    Readers readers;
    Monitor monitor;
    sem_t command_slots; /* See subprocess.h. */
} Console;
