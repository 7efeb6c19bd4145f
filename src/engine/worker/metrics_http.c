#include "worker/metrics_http.h"

#include <errno.h>
#include <microhttpd.h>
#include <stdlib.h>

#include "base/awaited_clients.h"
#include "base/listener.h"
#include "base/memory.h"
#include "worker/metrics_text.h"

#define MAX_CLIENTS (2 * MOST_AWAITED_CLIENTS)
#define CLIENT_IDLE_SECONDS 5U
#define PLAIN_TEXT "text/plain; charset=utf-8"

/* At its limit of clients, libmicrohttpd stops watching the listener, and does not always ask for
 * the run in which it would start again. */
#define LONGEST_PAUSE_MS 1000

struct MetricsServer {
    const Metrics *metrics;
    struct MHD_Daemon *http;
    uv_poll_t poll; /* On libmicrohttpd's epoll descriptor. */
    uv_timer_t timer;
    int open_handles;
    AwaitedClients clients;
};

static void add_outage(Buffer *body, const char *server, const Problem *refusal)
{
    buffer_format(body, "%s %s", server, refusal->text[0] ? "refuses work: " : "is unreachable");
    text_add_printable(body, span_of(refusal->text));
}

/* Adds nothing while all is well. */
static void add_ailment(Buffer *body, const Metrics *metrics)
{
    if (metrics->role == ROLE_STOPPING)
        buffer_add(body, "stopping");
    else if (!metrics->redis_up)
        add_outage(body, "Redis", &metrics->redis_refusal);
    else if (!metrics->database_up)
        add_outage(body, "the database", &metrics->database_refusal);
    else if (metrics->role == ROLE_HALTED)
        buffer_format(body, "halted: %s", metrics->halt.text);
    else if (metrics->role == ROLE_WAITING)
        buffer_add(body, "starting");
    else if (metrics->role == ROLE_ACTIVE && metrics->stalled)
        buffer_add(body, "work is not moving");
}

static unsigned write_health(Buffer *body, const Metrics *metrics)
{
    Buffer ailment = {0};
    add_ailment(&ailment, metrics);
    bool is_well = !ailment.length;
    if (is_well)
        buffer_format(body, "ok: %s\n", metrics->role == ROLE_ACTIVE ? "active" : "standby");
    else
        buffer_format(body, "failing: %s\n", buffer_text(&ailment));
    buffer_free(&ailment);
    return is_well ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE;
}

/* Takes the body. */
static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type,
                               Buffer body)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body.length, body.bytes, MHD_RESPMEM_MUST_FREE);
    REQUIRE(response);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_size, void **request)
{
    (void)version, (void)upload, (void)upload_size, (void)request;
    const MetricsServer *server = context;
    Buffer body = {0};
    const char *type = PLAIN_TEXT;
    unsigned status = MHD_HTTP_OK;
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0) {
        buffer_add(&body, "use GET\n");
        status = MHD_HTTP_METHOD_NOT_ALLOWED;
    } else if (strcmp(path, "/metrics") == 0) {
        metrics_text_write(&body, server->metrics);
        type = METRICS_TEXT_CONTENT_TYPE;
    } else if (strcmp(path, "/healthz") == 0) {
        status = write_health(&body, server->metrics);
    } else {
        buffer_add(&body, "try /metrics or /healthz\n");
        status = MHD_HTTP_NOT_FOUND;
    }
    return respond(connection, status, type, body);
}

static void on_connection(void *context, struct MHD_Connection *connection, void **data,
                          enum MHD_ConnectionNotificationCode code)
{
    MetricsServer *server = context;
    AwaitedClient *client = *data;
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        *data = client = memory_zeroed(sizeof *client);
        client->socket =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        awaited_clients_add(&server->clients, client);
        return;
    }
    awaited_clients_remove(&server->clients, client);
    free(client);
}

static void on_timer(uv_timer_t *timer)
{
    MetricsServer *server = timer->data;
    MHD_run(server->http);
    MHD_UNSIGNED_LONG_LONG pause_ms = LONGEST_PAUSE_MS;
    MHD_get_timeout(server->http, &pause_ms);
    /* A timer restarted at zero would run again before the loop polls. */
    uv_timer_start(timer, on_timer, MAX_OF(1, MIN_OF(pause_ms, LONGEST_PAUSE_MS)), 0);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    on_timer(&((MetricsServer *)poll->data)->timer);
}

MetricsServer *metrics_server_start(uv_loop_t *loop, const char *listen, const Metrics *metrics,
                                    Problem *problem)
{
    Problem cause;
    int listener = listener_open(listen, &cause);
    if (listener < 0) {
        problem_set(problem, "metrics.listen: %s", cause.text);
        return NULL;
    }
    MetricsServer *server = memory_zeroed(sizeof *server);
    server->metrics = metrics;
    server->http = MHD_start_daemon(
        MHD_USE_EPOLL, 0, NULL, NULL, on_request, server, MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_CONNECTION_LIMIT, MAX_CLIENTS, MHD_OPTION_CONNECTION_TIMEOUT,
        CLIENT_IDLE_SECONDS, MHD_OPTION_NOTIFY_CONNECTION, on_connection, server, MHD_OPTION_END);
    if (!server->http) {
        problem_set(problem, "metrics.listen: cannot start the server: %s", strerror(errno));
        free(server);
        return NULL;
    }

    int epoll = MHD_get_daemon_info(server->http, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    REQUIRE(uv_poll_init(loop, &server->poll, epoll) == 0);
    uv_timer_init(loop, &server->timer);
    server->poll.data = server->timer.data = server;
    server->open_handles = 2;
    uv_poll_start(&server->poll, UV_READABLE, on_readable);
    uv_timer_start(&server->timer, on_timer, 0, 0);
    return server;
}

static void on_closed(uv_handle_t *handle)
{
    MetricsServer *server = handle->data;
    if (--server->open_handles == 0)
        free(server);
}

void metrics_server_stop(MetricsServer *server)
{
    if (!server)
        return;
    /* libuv must let go of the descriptor before libmicrohttpd closes it. */
    uv_close((uv_handle_t *)&server->poll, on_closed);
    uv_close((uv_handle_t *)&server->timer, on_closed);
    MHD_stop_daemon(server->http);
}
