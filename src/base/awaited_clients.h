/* The clients that an HTTP server is waiting for, oldest first. Dropping the oldest to make room
 * keeps idle connections from shutting others out, which libmicrohttpd's own limits do not.
 *
 * The server owns each client, and removes it from the list before freeing it. A zeroed list is
 * empty. It is not safe for threads. */
#pragma once

#include <stdint.h>

#define MOST_AWAITED_CLIENTS 128U

/* Set `socket`, and zero the rest. */
typedef struct AwaitedClient {
    int socket;
    int64_t since_ms;                  /* By clock_steady_ms(). */
    struct AwaitedClient *prev, *next; /* `prev` is NULL while the client is not in the list. */
} AwaitedClient;

typedef struct {
    AwaitedClient *oldest;
    unsigned count;
} AwaitedClients;

/* Makes the client the newest. If the list is full, its oldest client is dropped. */
void awaited_clients_add(AwaitedClients *clients, AwaitedClient *client);

/* Does nothing to a client that is not in the list. */
void awaited_clients_remove(AwaitedClients *clients, AwaitedClient *client);

/* Drops the clients that have been awaited for longer than that. */
void awaited_clients_drop_slow(AwaitedClients *clients, int64_t patience_ms);
