/* The console's web server. Each connection has a thread, so a handler may block. A request is
 * handled once all of it has arrived. One that is too large, or takes over 10 seconds to arrive, is
 * refused. A client that has not signed in also has only 10 seconds to read the answer. */
#pragma once

#include <microhttpd.h>

#include "base/problem.h"
#include "base/text.h"

#define JSON_TYPE "application/json"

/* One request and its answer. All of it lasts until the handler returns. */
typedef struct {
    struct MHD_Connection *connection;
    const char *method;
    const char *path;
    Span body;
    Arena arena;
    bool may_read_slowly; /* The handler sets it for a client that has signed in. */
    unsigned status;
    struct MHD_Response *response; /* The handler must set it, and the server frees it. */
} Exchange;

typedef void HttpHandler(Exchange *exchange, void *context);
typedef struct HttpServer HttpServer;

/* Takes over the listening socket. Returns NULL after a failure. */
HttpServer *http_start(int listener, HttpHandler *handle, void *context, Problem *problem);

/* Call this about once a second. */
void http_drop_slow_clients(HttpServer *server);

/* Waits for the handlers that are running, and frees the server. */
void http_stop(HttpServer *server);

/* NULL if the request has no such header. */
const char *http_header(const Exchange *exchange, const char *name);

/* The client's IP address. */
const char *http_client_address(Exchange *exchange);

void http_answer(Exchange *exchange, unsigned status, const char *type, Span body);

/* Answers with a JSON object whose `message` is for people. */
void http_tell(Exchange *exchange, unsigned status, const char *message);
