#include "base/listener.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <unistd.h>

#include "base/endpoint.h"
#include "base/memory.h"

/* Returns the socket, or -1 and errno. */
static int listen_at(const struct addrinfo *address)
{
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return -1;
    const int on = 1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (bind(listener, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return listener;
    int cause = errno;
    close(listener);
    errno = cause;
    return -1;
}

int listener_open(const char *text, Problem *problem)
{
    Endpoint endpoint;
    REQUIRE(endpoint_parse(span_of(text), 0, &endpoint));
    char port[12];
    snprintf(port, sizeof port, "%d", endpoint.port);

    struct addrinfo *addresses = NULL;
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int error = getaddrinfo(endpoint.host, port, &hints, &addresses);
    int listener = -1;
    for (struct addrinfo *at = addresses; at && listener < 0; at = at->ai_next)
        listener = listen_at(at);
    if (listener < 0)
        problem_set(problem, "cannot listen on %s: %s", text,
                    error ? gai_strerror(error) : strerror(errno));
    if (addresses)
        freeaddrinfo(addresses);
    return listener;
}
