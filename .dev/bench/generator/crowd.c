#include "crowd.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

enum {
    WAKEUPS_PER_WAIT = 64
};

typedef struct {
    const ClientKind *kind;
    Script *script;
    int poller;
    size_t sent;
    size_t answered;
} Crowd;

static void join(Crowd *crowd, Client *client)
{
    struct epoll_event interest = {.events = EPOLLIN, .data.ptr = client};
    if (epoll_ctl(crowd->poller, EPOLL_CTL_ADD, crowd->kind->connect(client), &interest) != 0)
        err(EXIT_FAILURE, "cannot watch a connection");
}

static void send_next(Crowd *crowd, Client *client)
{
    client->request = NULL;
    if (crowd->sent == crowd->script->count)
        return;
    client->request = &crowd->script->requests[crowd->sent++];
    client->step = 0;
    client->request->sent_ns = monotonic_ns();
    crowd->kind->send(client);
}

static void serve(Crowd *crowd, Client *client)
{
    if (!client->request)
        errx(EXIT_FAILURE, "the server closed an idle connection");
    if (!crowd->kind->receive(client))
        return;
    client->request->answered_ns = monotonic_ns();
    crowd->answered++;
    send_next(crowd, client);
}

static void serve_readable(Crowd *crowd)
{
    struct epoll_event wakeups[WAKEUPS_PER_WAIT];
    int count = epoll_wait(crowd->poller, wakeups, WAKEUPS_PER_WAIT, PATIENCE_S * 1000);
    if (count == 0)
        errx(EXIT_FAILURE, "no reply for %d s", PATIENCE_S);
    if (count < 0 && errno != EINTR)
        err(EXIT_FAILURE, "cannot wait for replies");
    for (int i = 0; i < count; i++)
        serve(crowd, wakeups[i].data.ptr);
}

void crowd_run(const ClientKind *kind, const Target *target, size_t size, Script *script,
               Meter *meter)
{
    Crowd crowd = {.kind = kind, .script = script, .poller = epoll_create1(EPOLL_CLOEXEC)};
    if (crowd.poller < 0)
        err(EXIT_FAILURE, "cannot create a poller");
    for (size_t i = 0; kind->prepare && i < script->count; i++)
        kind->prepare(&script->requests[i], target);
    Client *clients = allocated(calloc(size, sizeof(Client)));
    for (size_t i = 0; i < size; i++) {
        clients[i].target = target;
        join(&crowd, &clients[i]);
    }

    meter_start(meter);
    for (size_t i = 0; i < size; i++)
        send_next(&crowd, &clients[i]);
    while (crowd.answered < script->count)
        serve_readable(&crowd);
    meter_stop(meter);

    for (size_t i = 0; i < size; i++)
        kind->close(&clients[i]);
    free(clients);
    close(crowd.poller);
}
