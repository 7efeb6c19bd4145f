/* Network addresses as people write them: host, host:port, [v6]:port, or a bare IPv6 address. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/text.h"

#define MAX_ENDPOINTS 16

typedef struct {
    char host[256];
    int port;
} Endpoint;

typedef struct {
    Endpoint items[MAX_ENDPOINTS];
    size_t count;
} Endpoints;

/* With a `default_port` of 0, the text must have a port. */
bool endpoint_parse(Span text, int default_port, Endpoint *endpoint);

/* The same for a comma-separated list. */
bool endpoints_parse(const char *text, int default_port, Endpoints *endpoints);

bool endpoint_equals(const Endpoint *a, const Endpoint *b);

/* For people: the socket's path if there is one, else host:port. */
void endpoint_describe(const Endpoint *endpoint, const char *socket, char *text, size_t size);
