/* Starting a private MariaDB and Redis from the installed programs. They read none of the machine's
 * settings, and keep all that they have in the children's folder. */
#pragma once

#include "base/arena.h"
#include "sandbox/children.h"

/* The arena owns the text. */
typedef struct {
    const char *database_socket; /* Its only address. Its `root` has no password. */
    const char *redis_socket;
    const char *redis_password; /* Because the machine's other users can reach the port. */
    int redis_port;             /* On 127.0.0.1. */
} Servers;

/* Returns once both take connections. */
bool servers_start(Servers *servers, Children *children, Arena *arena, Problem *problem);
