#include "base/awaited_clients.h"

#include <stddef.h>
#include <sys/socket.h>
#include <utlist.h>

#include "base/clock.h"

void awaited_clients_remove(AwaitedClients *clients, AwaitedClient *client)
{
    if (!client->prev)
        return;
    DL_DELETE(clients->oldest, client);
    client->prev = NULL;
    clients->count--;
}

/* The server then reads the end of the connection, and closes it. */
static void drop(AwaitedClients *clients, AwaitedClient *client)
{
    shutdown(client->socket, SHUT_RDWR);
    awaited_clients_remove(clients, client);
}

void awaited_clients_add(AwaitedClients *clients, AwaitedClient *client)
{
    awaited_clients_remove(clients, client);
    if (clients->oldest && clients->count == MOST_AWAITED_CLIENTS)
        drop(clients, clients->oldest);
    client->since_ms = clock_steady_ms();
    DL_APPEND(clients->oldest, client);
    clients->count++;
}

void awaited_clients_drop_slow(AwaitedClients *clients, int64_t patience_ms)
{
    int64_t overdue_ms = clock_steady_ms() - patience_ms;
    while (clients->oldest && clients->oldest->since_ms < overdue_ms)
        drop(clients, clients->oldest);
}
