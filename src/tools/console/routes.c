#include "console/routes.h"

#include <inttypes.h>

#include "base/embedded.h"
#include "base/log.h"
#include "console/barcode.h"
#include "console/changes.h"
#include "console/downloads.h"
#include "console/input.h"
#include "console/questions.h"
#include "reports/browse/events.h"
#include "reports/browse/orders.h"
#include "reports/browse/people.h"
#include "reports/browse/registrations.h"
#include "reports/browse/seats.h"

/* This header proves that a request comes from the console's own pages. A form cannot send it, and
 * another site's script would need CORS, which the console never allows. */
#define OWN_PAGE_HEADER "X-Headcount-Console"

extern const EmbeddedFile PAGE_FILES[];

typedef enum {
    ROUTE_READ,
    ROUTE_LOGIN,  /* It needs no login. */
    ROUTE_CHANGE, /* --read-only refuses it. */
} RouteKind;

/* A route has either `handle` or `browse`. Each is a POST, so that no name is in an address, which
 * a proxy would log. */
typedef struct {
    const char *path;
    RouteKind kind;
    void (*handle)(Console *console, Exchange *exchange);
    void (*browse)(Reading *reading);
    bool is_in_event;
} Route;

static const char *read_token(const Console *console, Exchange *exchange)
{
    return input_read_cookie(&exchange->arena, http_header(exchange, MHD_HTTP_HEADER_COOKIE),
                             console->cookie_name);
}

/* The cookie has no Path, so the browser keeps it for the folder in which it sees the console. That
 * is right under any prefix that a proxy adds. */
static void answer_with_cookie(const Console *console, Exchange *exchange, const char *token,
                               int64_t lifetime_ms)
{
    const char *origin = http_header(exchange, MHD_HTTP_HEADER_ORIGIN);
    bool is_tls = origin && text_starts_with(origin, "https:");
    http_answer(exchange, MHD_HTTP_OK, JSON_TYPE, span_of("{}"));
    MHD_add_response_header(exchange->response, MHD_HTTP_HEADER_SET_COOKIE,
                            arena_format(&exchange->arena,
                                         "%s=%s; Max-Age=%" PRId64 "; HttpOnly; SameSite=Strict%s",
                                         console->cookie_name, token, lifetime_ms / SECOND_MS,
                                         is_tls ? "; Secure" : ""));
}

static void log_in(Console *console, Exchange *exchange)
{
    Arena *arena = &exchange->arena;
    const char *password = input_read_text(arena, exchange->body, "password");
    const char *address = http_client_address(exchange);
    int64_t wait_ms;
    const char *token = logins_add(&console->logins, arena, password ? password : "", address,
                                   clock_steady_ms(), &wait_ms);
    if (token) {
        log_info("signed in from %s", address);
        answer_with_cookie(console, exchange, token, LOGIN_MS);
    } else if (wait_ms > 0) {
        http_tell(exchange, MHD_HTTP_TOO_MANY_REQUESTS,
                  arena_format(arena, "Too many wrong passwords. Try again in %" PRId64 " s.",
                               (wait_ms + SECOND_MS - 1) / SECOND_MS));
    } else {
        log_warning("wrong password from %s", address);
        http_tell(exchange, MHD_HTTP_FORBIDDEN, "That is not the password.");
    }
}

static void log_out(Console *console, Exchange *exchange)
{
    logins_remove(&console->logins, read_token(console, exchange));
    answer_with_cookie(console, exchange, "", 0);
}

static const Route ROUTES[] = {
    {"/login", ROUTE_LOGIN, log_in},
    {"/logout", ROUTE_LOGIN, log_out},
    {"/api/change", ROUTE_CHANGE, changes_send},
    {"/api/settle", ROUTE_CHANGE, changes_settle},
    {"/api/erase", ROUTE_CHANGE, changes_erase},
    {"/api/ask", ROUTE_READ, changes_ask},
    {"/api/barcode", ROUTE_READ, barcode_answer},
    {"/api/status", ROUTE_READ, questions_status},
    {"/api/traffic", ROUTE_READ, questions_traffic},
    {"/api/rejected", ROUTE_READ, questions_rejected},
    {"/api/feed", ROUTE_READ, questions_feed},
    {"/api/events", .browse = browse_events},
    {"/api/stock", .browse = browse_stock},
    {"/api/orders", .browse = browse_orders},
    {"/api/people", .browse = browse_people},
    {"/api/person", .browse = browse_person},
    {"/api/event", .browse = browse_event, .is_in_event = true},
    {"/api/sales", .browse = browse_sales, .is_in_event = true},
    {"/api/supply", .browse = browse_supply, .is_in_event = true},
    {"/api/codes", .browse = browse_codes, .is_in_event = true},
    {"/api/registrations", .browse = browse_registrations, .is_in_event = true},
    {"/api/registration", .browse = browse_registration, .is_in_event = true},
    {"/api/line", .browse = browse_line, .is_in_event = true},
    {"/api/hall", .browse = browse_hall, .is_in_event = true},
    {"/api/seat", .browse = browse_seat, .is_in_event = true},
    {"/download/roster", ROUTE_READ, downloads_roster},
    {"/download/person", ROUTE_READ, downloads_person},
};

static const Route *find_route(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(ROUTES); i++)
        if (text_equals(ROUTES[i].path, path))
            return &ROUTES[i];
    return NULL;
}

static const char *type_of(const char *name)
{
    const char *ending = strrchr(name, '.');
    return text_equals(ending, ".js")    ? "text/javascript; charset=utf-8"
           : text_equals(ending, ".css") ? "text/css; charset=utf-8"
           : text_equals(ending, ".svg") ? "image/svg+xml"
                                         : "text/html; charset=utf-8";
}

/* The pages' files hold no data, so they need no login. A door can then keep its scans while its
 * browser is signed out. */
static void serve_file(Exchange *exchange)
{
    const char *path = exchange->path;
    const char *name = text_equals(path, "/") ? "index.html" : path + (*path == '/');
    const EmbeddedFile *file = PAGE_FILES;
    while (file->name && !text_equals(file->name, name))
        file++;
    if (file->name)
        http_answer(exchange, MHD_HTTP_OK, type_of(name), span_of(file->text));
    else
        http_tell(exchange, MHD_HTTP_NOT_FOUND, "The console has no such page.");
}

static bool is_from_own_page(const Exchange *exchange)
{
    const char *site = http_header(exchange, "Sec-Fetch-Site");
    return http_header(exchange, OWN_PAGE_HEADER) && (!site || text_equals(site, "same-origin"));
}

/* Refuses a request that the console's own pages could not have made. */
static void check_sender(const Console *console, Exchange *exchange, const Route *route)
{
    const char *method = route ? MHD_HTTP_METHOD_POST : MHD_HTTP_METHOD_GET;
    if (!input_is_own_host(http_header(exchange, MHD_HTTP_HEADER_HOST), &console->listener,
                           console->machine)) {
        http_tell(exchange, MHD_HTTP_MISDIRECTED_REQUEST,
                  "The console does not answer to this host name. Use the address that it "
                  "listens on, or have the proxy send that as Host.");
    } else if (!text_equals(exchange->method, method)) {
        http_tell(exchange, MHD_HTTP_METHOD_NOT_ALLOWED, "That is the wrong method.");
        MHD_add_response_header(exchange->response, MHD_HTTP_HEADER_ALLOW, method);
    } else if (route && !is_from_own_page(exchange)) {
        http_tell(exchange, MHD_HTTP_FORBIDDEN, "Only the console's own pages may send this.");
    }
}

void routes_handle(Exchange *exchange, void *context)
{
    Console *console = context;
    const Route *route = find_route(exchange->path);
    check_sender(console, exchange, route);
    if (exchange->response)
        return;

    bool is_signed_in =
        logins_has(&console->logins, read_token(console, exchange), clock_steady_ms());
    exchange->may_read_slowly = is_signed_in;
    if (!route)
        serve_file(exchange);
    else if (!is_signed_in && route->kind != ROUTE_LOGIN)
        http_tell(exchange, MHD_HTTP_UNAUTHORIZED, "Sign in first.");
    else if (route->kind == ROUTE_CHANGE && console->is_read_only)
        http_tell(exchange, MHD_HTTP_FORBIDDEN, "This console is read-only.");
    else if (route->browse)
        questions_browse(console, exchange, route->browse, route->is_in_event);
    else
        route->handle(console, exchange);
}
