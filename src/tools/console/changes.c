#include "console/changes.h"

#include "base/log.h"
#include "console/input.h"
#include "console/subprocess.h"
#include "producer/client.h"

/* How long the console waits for a reply. Each request's deadline is as far away, so that no
 * request takes effect long after its sender has given up. */
#define PATIENCE_MS (15 * SECOND_MS)

typedef struct {
    Exchange *exchange;
    const Change *change;
} Sending;

static bool check_daemon(Producer *producer, Problem *problem)
{
    QueueOverview overview;
    return producer_inspect(producer, &overview, problem) &&
           (*overview.daemon ||
            problem_set(problem, "%s", *overview.halt ? overview.halt : "no daemon is active"));
}

static bool on_answer(const Answer *answer, void *context, Problem *problem)
{
    (void)problem;
    const Sending *sending = context;
    if (!sending->change->only_reads)
        log_info("%s: answered %s", sending->change->id, member_text(answer->json, "status"));
    http_answer(sending->exchange, MHD_HTTP_OK, JSON_TYPE, span_of(answer->text));
    return true;
}

typedef enum {
    PURPOSE_CHANGE,
    PURPOSE_SETTLE,
    PURPOSE_ASK,
} Purpose;

static void send_change(RetryingClient *client, Exchange *exchange, const Change *change,
                        Purpose purpose, int64_t now_ms)
{
    int64_t deadline_ms = purpose == PURPOSE_SETTLE ? now_ms - DAY_MS : now_ms + PATIENCE_MS;
    input_write_change(client_add_message(client, NULL), change, client->reply_key, deadline_ms);
    if (purpose != PURPOSE_ASK)
        log_info("%s: %s %s for %s", change->id, purpose == PURPOSE_SETTLE ? "settling" : "sending",
                 change->op, change->subject);
    Problem problem;
    if (client_ask(client, on_answer, &(Sending){exchange, change}, &problem))
        return;
    log_warning("%s: %s", change->id, problem.text);
    http_tell(exchange, MHD_HTTP_GATEWAY_TIMEOUT, problem.text);
}

static void push_body(Console *console, Exchange *exchange, Purpose purpose)
{
    Change change;
    Problem problem;
    if (!input_read_change(&change, &exchange->arena, exchange->body, &problem)) {
        http_tell(exchange, MHD_HTTP_BAD_REQUEST, problem.text);
        return;
    }
    if (change.only_reads != (purpose == PURPOSE_ASK)) {
        http_tell(exchange, MHD_HTTP_BAD_REQUEST, "That op does not go to this address.");
        return;
    }
    RetryingClient client;
    client_init(&client, &console->config->redis, PATIENCE_MS);
    int64_t now_ms;
    if (readers_read_clock(&console->readers, &now_ms, &problem) &&
        check_daemon(&client.producer, &problem))
        send_change(&client, exchange, &change, purpose, now_ms);
    else
        http_tell(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, problem.text);
    client_close(&client);
}

void changes_send(Console *console, Exchange *exchange)
{
    push_body(console, exchange, PURPOSE_CHANGE);
}

void changes_settle(Console *console, Exchange *exchange)
{
    push_body(console, exchange, PURPOSE_SETTLE);
}

void changes_ask(Console *console, Exchange *exchange)
{
    push_body(console, exchange, PURPOSE_ASK);
}

/* The flag of `headcount erase` for a choice of `places`, or NULL if there is no such choice. */
static const char *erase_flag(const char *places)
{
    return text_equals(places, "cancel")     ? "--cancel"
           : text_equals(places, "withdraw") ? "--withdraw"
           : text_equals(places, "keep")     ? "--no-withdraw"
                                             : NULL;
}

static bool run_erase(Console *console, const char *user, const char *flag, Buffer *summary,
                      Problem *problem)
{
    Producer producer = {.config = &console->config->redis};
    bool has_daemon = check_daemon(&producer, problem);
    producer_close(&producer);
    const char *const words[] = {"erase", flag, "--user-from-stdin", NULL};
    Subprocess child;
    if (!has_daemon || !subprocess_start(&child, console, words, user, problem))
        return false;
    char bytes[256];
    for (ssize_t length; (length = subprocess_read(&child, bytes, sizeof bytes)) > 0;)
        buffer_add_bytes(summary, bytes, (size_t)length);
    return subprocess_finish(&child, problem);
}

void changes_erase(Console *console, Exchange *exchange)
{
    Arena *arena = &exchange->arena;
    const char *user = input_read_text(arena, exchange->body, "user");
    const char *places = input_read_text(arena, exchange->body, "places");
    if (!user || !erase_flag(places)) {
        http_tell(exchange, MHD_HTTP_BAD_REQUEST,
                  "An erasure needs a user, and places: keep, withdraw or cancel.");
        return;
    }
    Buffer summary = {0};
    Problem problem;
    log_info("erasing a user (places: %s)", places);
    if (run_erase(console, user, erase_flag(places), &summary, &problem)) {
        /* Only the first line is for staff. The later ones speak of the command's flags. */
        char *lines = buffer_text(&summary);
        http_tell(exchange, MHD_HTTP_OK, strsep(&lines, "\n"));
    } else {
        log_warning("the erasure did not finish");
        http_tell(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, problem.text);
    }
    buffer_free(&summary);
}
