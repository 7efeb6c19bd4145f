/* What the console's handlers share. The command owns it, and it outlasts them all. */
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
    char cookie_name[32]; /* With the port, since a browser gives a host's cookies to every port. */
    Logins logins;
    Readers readers;
    Monitor monitor;
    sem_t command_slots; /* See subprocess.h. */
} Console;
