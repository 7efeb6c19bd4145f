#include "base/endpoint.h"

#include <stdio.h>
#include <string.h>

/* Cuts `text` in place. `port` stays NULL if there is none. */
static bool split(char *text, char **host, char **port)
{
    *host = text;
    char *colon = strchr(text, ':');
    if (text[0] == '[') {
        char *bracket = strchr(text, ']');
        if (!bracket || (bracket[1] && bracket[1] != ':'))
            return false;
        *host = text + 1;
        *bracket = '\0';
        colon = bracket[1] ? bracket + 1 : NULL;
    } else if (colon != strrchr(text, ':')) {
        colon = NULL;
    }
    if (colon) {
        *colon = '\0';
        *port = colon + 1;
    }
    return true;
}

bool endpoint_parse(Span text, int default_port, Endpoint *endpoint)
{
    char copy[sizeof endpoint->host];
    text = text_trim(text);
    if (text.length >= sizeof copy || text_has_control(text))
        return false;
    memcpy(copy, text.bytes, text.length);
    copy[text.length] = '\0';

    char *host;
    char *port_text = NULL;
    int64_t port = default_port;
    if (!split(copy, &host, &port_text) || !*host || strpbrk(host, " ,/@[]"))
        return false;
    if (port_text && !text_to_integer(port_text, 1, 65535, &port))
        return false;
    snprintf(endpoint->host, sizeof endpoint->host, "%s", host);
    endpoint->port = (int)port;
    return port != 0;
}

bool endpoints_parse(const char *text, int default_port, Endpoints *endpoints)
{
    for (endpoints->count = 0; endpoints->count < MAX_ENDPOINTS;) {
        Span item = {text, strcspn(text, ",")};
        if (!endpoint_parse(item, default_port, &endpoints->items[endpoints->count++]))
            return false;
        if (!text[item.length])
            return true;
        text += item.length + 1;
    }
    return false;
}

bool endpoint_equals(const Endpoint *a, const Endpoint *b)
{
    return a->port == b->port && strcmp(a->host, b->host) == 0;
}

void endpoint_describe(const Endpoint *endpoint, const char *socket, char *text, size_t size)
{
    if (socket)
        snprintf(text, size, "%s", socket);
    else if (strchr(endpoint->host, ':'))
        snprintf(text, size, "[%s]:%d", endpoint->host, endpoint->port);
    else
        snprintf(text, size, "%s:%d", endpoint->host, endpoint->port);
}
