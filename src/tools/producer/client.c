#include "producer/client.h"

#include <stdlib.h>
#include <uv.h>

#include "base/clock.h"
#include "base/memory.h"
#include "protocol/json.h"
#include "terminal/command.h"

/* How long a silence lasts before the requests are pushed again. The wait doubles each time, so
 * that copies do not pile up in a queue that nobody serves. */
#define FIRST_SILENCE_MS (2 * SECOND_MS)
#define LONGEST_SILENCE_MS (30 * SECOND_MS)
/* How long the reply to a later push may take before that push is thought lost. */
#define LATER_REPLY_MS SECOND_MS
#define PROGRESS_POLL_MS 250

typedef enum {
    ROUND_DONE,
    ROUND_BUSY,
    ROUND_SILENT,
    ROUND_DISCONNECTED,
    ROUND_STOPPED, /* By the visitor. */
} Round;

/* One call of client_ask(). */
typedef struct {
    RetryingClient *client;
    AnswerVisitor visit;
    void *context;
    size_t undecided_count;
    size_t awaited_count;
    int64_t silence_ms;
    int64_t deadline_ms;
    const char *unsettled_status; /* A refusal of this round that another push may overturn. */
    bool has_push_in_doubt;       /* A push failed, but may yet reach Redis after later pushes. */
} Asking;

static void free_group(RetryingClient *client)
{
    while (client->count)
        buffer_free(&client->requests[--client->count].message);
    arena_free(&client->arena);
}

static void start_group(RetryingClient *client)
{
    Arena *arena = &client->arena;
    free_group(client);
    client->requests = ARENA_ARRAY(arena, PendingRequest, MAX_PENDING_REQUESTS);
    client->reply_key = producer_reply_key(&client->producer, arena, producer_new_id(arena));
    client->shares_reply_key = false;
}

void client_init(RetryingClient *client, const RedisConfig *config, int64_t patience_ms)
{
    *client = (RetryingClient){.producer.config = config, .patience_ms = patience_ms};
    start_group(client);
}

void client_close(RetryingClient *client)
{
    free_group(client);
    buffer_free(&client->busy_reply);
    producer_close(&client->producer);
}

Buffer *client_add_message(RetryingClient *client, const char *id)
{
    REQUIRE(client->count < MAX_PENDING_REQUESTS);
    PendingRequest *request = &client->requests[client->count++];
    request->id = arena_copy_text(&client->arena, id);
    return &request->message;
}

Buffer *client_add(RetryingClient *client, const char *op, const char *event)
{
    const char *id = producer_new_id(&client->arena);
    Buffer *message = client_add_message(client, id);
    buffer_add_char(message, '{');
    json_text(message, "id", id);
    json_text(message, "reply_to", client->reply_key);
    json_text(message, "op", op);
    json_text(message, "event", event);
    return message;
}

void client_use_reply_key(RetryingClient *client, const char *key)
{
    client->reply_key = arena_copy_text(&client->arena, key);
    client->shares_reply_key = true;
}

static bool push_undecided(Asking *asking, Problem *problem)
{
    RetryingClient *client = asking->client;
    Span messages[MAX_PENDING_REQUESTS];
    asking->awaited_count = 0;
    for (size_t i = 0; i < client->count; i++) {
        PendingRequest *request = &client->requests[i];
        request->is_awaited = !request->is_decided;
        if (request->is_awaited)
            messages[asking->awaited_count++] =
                (Span){request->message.bytes, request->message.length};
    }
    bool ok = producer_push(&client->producer, messages, asking->awaited_count, problem);
    bool is_in_doubt = !ok && client->producer.may_have_run;
    asking->has_push_in_doubt |= is_in_doubt;
    for (size_t i = 0; (ok || is_in_doubt) && i < client->count; i++)
        client->requests[i].unanswered_count += client->requests[i].is_awaited;
    return ok;
}

/* Gives the requests a new reply list, by changing the random end of its name in each message. The
 * daemon decides the next push after all earlier ones, and only that push names the new list. So a
 * reply that arrives there is final, even if replies to earlier pushes were lost. */
static void change_reply_list(RetryingClient *client)
{
    Span new_name = span_of(producer_new_id(&client->arena));
    size_t length = new_name.length;
    const char *old_name = client->reply_key + strlen(client->reply_key) - length;
    for (size_t i = 0; i < client->count; i++) {
        PendingRequest *request = &client->requests[i];
        char *name = memmem(request->message.bytes, request->message.length, old_name, length);
        REQUIRE(name);
        memcpy(name, new_name.bytes, length);
        request->unanswered_count = 0;
    }
    client->reply_key = producer_reply_key(&client->producer, &client->arena, new_name.bytes);
}

static bool may_change_reply_list(const Asking *asking)
{
    return asking->unsettled_status && !asking->has_push_in_doubt &&
           !asking->client->shares_reply_key;
}

/* Sets the answer's index. Requests that share an id are answered in turn. */
static PendingRequest *find_request(const RetryingClient *client, Answer *answer)
{
    const char *id = member_text(answer->json, "id");
    PendingRequest *found = NULL;
    for (size_t i = 0; i < client->count; i++) {
        PendingRequest *request = &client->requests[i];
        if (request->unanswered_count > (found ? found->unanswered_count : 0) &&
            (!request->id || strcmp(request->id, id) == 0)) {
            found = request;
            answer->index = i;
        }
    }
    return found;
}

static bool follows_busy(const RetryingClient *client, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (!client->requests[i].is_decided && !client->requests[i].is_awaited)
            return true;
    return false;
}

static bool is_look_up(const PendingRequest *request)
{
    cJSON *json = cJSON_ParseWithLength(request->message.bytes, request->message.length);
    bool only_reads = text_starts_with(member_text(json, "op"), "get_");
    cJSON_Delete(json);
    return only_reads;
}

/* The answer's status if it is a refusal that another push may yet overturn, and else NULL. */
static const char *unsettled_status(const PendingRequest *request, const Answer *answer)
{
    static const char *const UNREMEMBERED[] = {"invalid", "unknown_event", "id_conflict"};
    for (size_t i = 0; request->unanswered_count && i < COUNT_OF(UNREMEMBERED); i++)
        if (answer_has_status(answer, UNREMEMBERED[i]) && !is_look_up(request))
            return UNREMEMBERED[i];
    return NULL;
}

/* Returns whether to go on. */
static bool take_answer(Asking *asking, Answer *answer, Problem *problem)
{
    RetryingClient *client = asking->client;
    PendingRequest *request = find_request(client, answer);
    if (!request)
        return true;
    request->unanswered_count--;
    if (request->is_decided)
        return true;
    buffer_clear(&client->busy_reply);
    const char *unsettled = unsettled_status(request, answer);
    if (unsettled) {
        asking->unsettled_status = unsettled;
        return true;
    }
    asking->awaited_count -= request->is_awaited;
    request->is_awaited = false;
    if (answer_has_status(answer, "busy")) {
        buffer_add(&client->busy_reply, answer->text);
        return true;
    }
    request->is_decided = true;
    client->order_was_lost |= follows_busy(client, answer->index);
    asking->undecided_count--;
    asking->deadline_ms = clock_steady_ms() + client->patience_ms;
    return asking->visit(answer, asking->context, problem);
}

/* Leaves `reply` empty after a silence. Progress on the requests starts the silence anew. */
static bool await_reply(Asking *asking, Buffer *reply, Problem *problem)
{
    RetryingClient *client = asking->client;
    int64_t silence_ms = may_change_reply_list(asking) ? LATER_REPLY_MS : asking->silence_ms;
    int64_t left_ms = MIN_OF(silence_ms, asking->deadline_ms - clock_steady_ms());
    do {
        int64_t wait_ms = client->has_progressed ? MIN_OF(left_ms, PROGRESS_POLL_MS) : left_ms;
        if (!producer_pop(&client->producer, client->reply_key, MAX_OF(wait_ms, 1), reply, problem))
            return false;
        left_ms -= wait_ms;
        if (!reply->length && client->has_progressed && client->has_progressed(asking->context)) {
            asking->deadline_ms = clock_steady_ms() + client->patience_ms;
            left_ms = MIN_OF(silence_ms, client->patience_ms);
        }
    } while (!reply->length && left_ms > 0);
    return true;
}

static Round collect_replies(Asking *asking, Buffer *reply, Problem *problem)
{
    while (asking->awaited_count) {
        if (!await_reply(asking, reply, problem))
            return ROUND_DISCONNECTED;
        if (!reply->length)
            return ROUND_SILENT;
        cJSON *json = cJSON_Parse(buffer_text(reply));
        bool goes_on = take_answer(asking, &(Answer){0, reply->bytes, json}, problem);
        cJSON_Delete(json);
        if (!goes_on)
            return ROUND_STOPPED;
    }
    return asking->undecided_count ? ROUND_BUSY : ROUND_DONE;
}

static Round ask_one_round(Asking *asking, Problem *problem)
{
    if (may_change_reply_list(asking))
        change_reply_list(asking->client);
    asking->unsettled_status = NULL;
    if (!push_undecided(asking, problem))
        return ROUND_DISCONNECTED;
    Buffer reply = {0};
    Round round = collect_replies(asking, &reply, problem);
    buffer_free(&reply);
    return round;
}

static bool give_up(const Asking *asking, Round last_round, Problem *problem)
{
    RetryingClient *client = asking->client;
    Problem cause = *problem;
    if (last_round == ROUND_BUSY)
        problem_set(&cause, "something else holds the event's lock");
    else if (asking->unsettled_status)
        problem_set(&cause, "one push was answered %s, but another may still arrive",
                    asking->unsettled_status);
    else if (last_round == ROUND_SILENT)
        producer_explain_silence(&client->producer, &cause);
    return problem_set(problem, "nothing was decided for %g s: %s",
                       (double)client->patience_ms / SECOND_MS, cause.text);
}

bool client_ask(RetryingClient *client, AnswerVisitor visit, void *context, Problem *problem)
{
    Asking asking = {client,
                     visit,
                     context,
                     .undecided_count = client->count,
                     .silence_ms =
                         client->shares_reply_key ? client->patience_ms : FIRST_SILENCE_MS,
                     .deadline_ms = clock_steady_ms() + client->patience_ms};
    for (unsigned failures = 1; asking.undecided_count; failures++) {
        Round round = ask_one_round(&asking, problem);
        if (round == ROUND_STOPPED)
            return false;
        if (round == ROUND_DONE)
            break;
        if (round == ROUND_SILENT)
            asking.silence_ms = MIN_OF(2 * asking.silence_ms, LONGEST_SILENCE_MS);
        uv_sleep((unsigned)clock_backoff_ms(failures));
        if (clock_steady_ms() >= asking.deadline_ms)
            return give_up(&asking, round, problem);
    }
    start_group(client);
    return true;
}

bool answer_has_status(const Answer *answer, const char *status)
{
    return strcmp(member_text(answer->json, "status"), status) == 0;
}

bool answer_check_ok(const Answer *answer, Problem *problem)
{
    return answer_has_status(answer, "ok") ||
           problem_set(problem, "the daemon answered %s: %s", member_text(answer->json, "status"),
                       member_text(answer->json, "message"));
}

int answer_exit_status(const Answer *answer)
{
    if (answer_has_status(answer, "error") || answer_has_status(answer, ""))
        return EXIT_TROUBLE;
    return *member_text(answer->json, "message") ? EXIT_REFUSED : EXIT_SUCCESS;
}
