#include "console/http.h"

#include <errno.h>
#include <netdb.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/awaited_clients.h"
#include "base/clock.h"
#include "console/input.h"
#include "protocol/json.h"

/* The server awaits a client until the client has sent a whole request. One that has not signed in
 * is also awaited until it has read the answer. */
#define REQUEST_DEADLINE_MS (10 * SECOND_MS)
#define MAX_CLIENTS (4 * MOST_AWAITED_CLIENTS)
#define STALLED_SECONDS 60U /* For a signed-in client that stops reading its answer. */

typedef struct {
    AwaitedClient awaited;
    bool has_headers;
    Buffer body;
} Client;

struct HttpServer {
    struct MHD_Daemon *daemon;
    HttpHandler *handle;
    void *context;
    pthread_mutex_t mutex; /* Guards `awaited`. */
    AwaitedClients awaited;
};

static const char *const HEADERS[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'"},
    {"Cache-Control", "no-store"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
};

const char *http_header(const Exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

const char *http_client_address(Exchange *exchange)
{
    const struct sockaddr *address =
        MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
            ->client_addr;
    char text[NI_MAXHOST] = "";
    getnameinfo(address, sizeof(struct sockaddr_in6), text, sizeof text, NULL, 0, NI_NUMERICHOST);
    return arena_copy_text(&exchange->arena, text);
}

void http_answer(Exchange *exchange, unsigned status, const char *type, Span body)
{
    exchange->status = status;
    exchange->response =
        MHD_create_response_from_buffer(body.length, (void *)body.bytes, MHD_RESPMEM_MUST_COPY);
    REQUIRE(exchange->response);
    MHD_add_response_header(exchange->response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
}

void http_tell(Exchange *exchange, unsigned status, const char *message)
{
    Buffer body = {0};
    buffer_add_char(&body, '{');
    json_text(&body, "message", message);
    buffer_add_char(&body, '}');
    http_answer(exchange, status, JSON_TYPE, span_of(buffer_text(&body)));
    buffer_free(&body);
}

static void set_awaited(HttpServer *server, Client *client, bool is_awaited)
{
    pthread_mutex_lock(&server->mutex);
    (is_awaited ? awaited_clients_add : awaited_clients_remove)(&server->awaited, &client->awaited);
    pthread_mutex_unlock(&server->mutex);
}

void http_drop_slow_clients(HttpServer *server)
{
    pthread_mutex_lock(&server->mutex);
    awaited_clients_drop_slow(&server->awaited, REQUEST_DEADLINE_MS);
    pthread_mutex_unlock(&server->mutex);
}

static void on_connection(void *context, struct MHD_Connection *connection, void **data,
                          enum MHD_ConnectionNotificationCode code)
{
    Client *client = *data;
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        *data = client = memory_zeroed(sizeof *client);
        client->awaited.socket =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        set_awaited(context, client, true);
        return;
    }
    set_awaited(context, client, false);
    buffer_free(&client->body);
    free(client);
}

static Client *client_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void on_completed(void *context, struct MHD_Connection *connection, void **request,
                         enum MHD_RequestTerminationCode code)
{
    (void)request;
    Client *client = client_of(connection);
    client->has_headers = false;
    buffer_free(&client->body);
    set_awaited(context, client, code == MHD_REQUEST_TERMINATED_COMPLETED_OK);
}

static void check_length(Exchange *exchange)
{
    const char *length = http_header(exchange, MHD_HTTP_HEADER_CONTENT_LENGTH);
    int64_t bytes;
    if (http_header(exchange, MHD_HTTP_HEADER_TRANSFER_ENCODING))
        http_tell(exchange, MHD_HTTP_LENGTH_REQUIRED, "A request must state its length.");
    else if (length && !text_to_integer(length, 0, MAX_BODY_BYTES, &bytes))
        http_tell(exchange, 413, "That is too much to send at once. The limit is 256 KiB.");
}

static enum MHD_Result send_answer(Exchange *exchange)
{
    for (size_t i = 0; i < COUNT_OF(HEADERS); i++)
        MHD_add_response_header(exchange->response, HEADERS[i][0], HEADERS[i][1]);
    enum MHD_Result result =
        MHD_queue_response(exchange->connection, exchange->status, exchange->response);
    MHD_destroy_response(exchange->response);
    arena_free(&exchange->arena);
    return result;
}

/* libmicrohttpd calls this for the headers, for each piece of the body, and at the end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *piece, size_t *piece_bytes, void **request)
{
    (void)version, (void)request;
    HttpServer *server = context;
    Client *client = client_of(connection);
    Exchange exchange = {connection, method, path};
    if (!client->has_headers) {
        client->has_headers = true;
        check_length(&exchange);
    } else if (*piece_bytes) {
        buffer_add_bytes(&client->body, piece, *piece_bytes);
        *piece_bytes = 0;
    } else {
        set_awaited(server, client, false);
        exchange.body = (Span){buffer_text(&client->body), client->body.length};
        server->handle(&exchange, server->context);
        REQUIRE(exchange.response);
        set_awaited(server, client, !exchange.may_read_slowly);
    }
    return exchange.response ? send_answer(&exchange) : MHD_YES;
}

HttpServer *http_start(int listener, HttpHandler *handle, void *context, Problem *problem)
{
    HttpServer *server = memory_zeroed(sizeof *server);
    *server = (HttpServer){NULL, handle, context, PTHREAD_MUTEX_INITIALIZER};
    server->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL,
        on_request, server, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT,
        MAX_CLIENTS, MHD_OPTION_CONNECTION_TIMEOUT, STALLED_SECONDS, MHD_OPTION_NOTIFY_CONNECTION,
        on_connection, server, MHD_OPTION_NOTIFY_COMPLETED, on_completed, server, MHD_OPTION_END);
    if (server->daemon)
        return server;
    problem_set(problem, "cannot start the server: %s", strerror(errno));
    free(server);
    return NULL;
}

void http_stop(HttpServer *server)
{
    MHD_stop_daemon(server->daemon);
    free(server);
}
