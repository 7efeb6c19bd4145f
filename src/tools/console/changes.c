#include "console/changes.h"

#include "base/list.h"
#include "base/log.h"
#include "console/input.h"
#include "console/subprocess.h"
#include "producer/client.h"

/* Also a request's deadline, so that none takes effect long after its sender has given up. */
#define PATIENCE_MS (15 * SECOND_MS)

typedef struct {
    Exchange *exchange;
    const Change *change;
} Sending;

static bool check_daemon(Producer *producer, Problem *problem)
{
    QueueOverview overview;
    return producer_inspect(producer, &overview, problem) &&
           (*overview.daemon || problem_set(problem, "no daemon is active"));
}

static bool on_answer(const Answer *answer, void *context, Problem *problem)
{
    (void)problem;
    const Sending *sending = context;
    log_info("%s: answered %s", sending->change->id, member_text(answer->json, "status"));
    http_answer(sending->exchange, MHD_HTTP_OK, JSON_TYPE, span_of(answer->text));
    return true;
}

static void send_change(RetryingClient *client, Exchange *exchange, const Change *change,
                        int64_t now_ms)
{
    input_write_change(client_add_message(client, NULL), change, client->reply_key,
                       now_ms + PATIENCE_MS);
    log_info("%s: sending %s for the event \"%s\"", change->id, change->op, change->event);
    Problem problem;
    if (client_ask(client, on_answer, &(Sending){exchange, change}, &problem))
        return;
    log_warning("%s: %s", change->id, problem.text);
    http_tell(exchange, MHD_HTTP_GATEWAY_TIMEOUT, problem.text);
}

void changes_send(Console *console, Exchange *exchange)
{
    Change change;
    Problem problem;
    if (!input_read_change(&change, &exchange->arena, exchange->body, &problem)) {
        http_tell(exchange, MHD_HTTP_BAD_REQUEST, problem.text);
        return;
    }
    RetryingClient client;
    client_init(&client, &console->config->redis, PATIENCE_MS);
    int64_t now_ms;
    if (readers_read_clock(&console->readers, &now_ms, &problem) &&
        check_daemon(&client.producer, &problem))
        send_change(&client, exchange, &change, now_ms);
    else
        http_tell(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, problem.text);
    client_close(&client);
}

/* NULL if `places` is none of the choices. */
static const char *const *erase_words(Arena *arena, const char *user, const char *places)
{
    List words = {0};
    list_append(&words, arena, "erase");
    if (text_equals(places, "cancel") || text_equals(places, "withdraw"))
        list_append(&words, arena, arena_format(arena, "--%s", places));
    else if (!text_equals(places, "keep"))
        return NULL;
    list_append(&words, arena, "--");
    list_append(&words, arena, user);
    list_append(&words, arena, NULL);
    return (const char *const *)words.items;
}

static bool run_erase(Console *console, const char *const *words, Buffer *summary, Problem *problem)
{
    Producer producer = {.config = &console->config->redis};
    bool has_daemon = check_daemon(&producer, problem);
    producer_close(&producer);
    Subprocess child;
    if (!has_daemon || !subprocess_start(&child, console, words, problem))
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
    const char *const *words = user ? erase_words(arena, user, places) : NULL;
    if (!words) {
        http_tell(exchange, MHD_HTTP_BAD_REQUEST,
                  "An erasure needs a user, and places: keep, withdraw or cancel.");
        return;
    }
    Buffer summary = {0};
    Problem problem;
    log_info("erasing a user (places: %s)", places);
    if (run_erase(console, words, &summary, &problem)) {
        /* The later lines advise on the command's flags. */
        char *lines = buffer_text(&summary);
        http_tell(exchange, MHD_HTTP_OK, strsep(&lines, "\n"));
    } else {
        log_warning("the erasure did not finish");
        http_tell(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, problem.text);
    }
    buffer_free(&summary);
}
