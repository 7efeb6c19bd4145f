#include "cli/courier.h"

#include <inttypes.h>
#include <uv.h>

#include "base/clock.h"
#include "base/memory.h"
#include "protocol/json.h"
#include "rules/reply.h"

/* It doubles each time, so that copies do not pile up in a queue that nobody serves. */
#define FIRST_SILENCE_MS (2 * SECOND_MS)
#define LONGEST_SILENCE_MS (30 * SECOND_MS)

typedef enum {
    ROUND_DONE,
    ROUND_BUSY,
    ROUND_SILENT,
    ROUND_FAILED,
} Round;

static int64_t steady_ms(void)
{
    return (int64_t)(uv_hrtime() / 1000000);
}

bool courier_open(Courier *courier, const RedisConfig *config, int64_t patience_ms,
                  Problem *problem)
{
    *courier = (Courier){.producer.config = config, .patience_ms = patience_ms};
    courier->name = producer_new_id(&courier->arena);
    courier->reply_key = producer_reply_key(&courier->producer, &courier->arena, courier->name);
    return producer_connect(&courier->producer, problem);
}

void courier_clear(Courier *courier)
{
    while (courier->count) {
        Errand *errand = &courier->errands[--courier->count];
        buffer_free(&errand->message);
        cJSON_Delete(errand->reply);
    }
}

void courier_close(Courier *courier)
{
    courier_clear(courier);
    producer_close(&courier->producer);
    arena_free(&courier->arena);
}

Buffer *courier_add(Courier *courier, const char *op, const char *event)
{
    REQUIRE(courier->count < MAX_ERRANDS);
    Errand *errand = &courier->errands[courier->count++];
    *errand = (Errand){
        .id = arena_format(&courier->arena, "%s:%" PRIu64, courier->name, ++courier->made)};
    buffer_format(&errand->message, "{\"id\":\"%s\",\"op\":\"%s\",\"event\":", errand->id, op);
    json_add_string(&errand->message, event);
    buffer_add(&errand->message, ",\"reply_to\":");
    json_add_string(&errand->message, courier->reply_key);
    return &errand->message;
}

static const char *text_in(const cJSON *reply, const char *field)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(reply, field));
    return text ? text : "";
}

const char *errand_text(const Errand *errand, const char *field)
{
    return text_in(errand->reply, field);
}

int64_t errand_number(const Errand *errand, const char *field)
{
    const cJSON *number = cJSON_GetObjectItemCaseSensitive(errand->reply, field);
    return cJSON_IsNumber(number) ? (int64_t)number->valuedouble : 0;
}

static bool push_undecided(Courier *courier, Problem *problem)
{
    Span messages[MAX_ERRANDS];
    size_t count = 0;
    for (Errand *errand = courier->errands; errand < courier->errands + courier->count; errand++) {
        errand->is_awaited = !errand->reply;
        if (errand->is_awaited)
            messages[count++] = (Span){errand->message.bytes, errand->message.length};
    }
    return producer_push(&courier->producer, messages, count, problem);
}

/* Returns whether it is a decision that we lacked. Any other is for a second push. */
static bool take_reply(Courier *courier, const char *text)
{
    cJSON *reply = cJSON_Parse(text);
    bool one_before_was_busy = false;
    for (Errand *errand = courier->errands; errand < courier->errands + courier->count; errand++) {
        if (!errand->reply && strcmp(errand->id, text_in(reply, "id")) == 0) {
            errand->is_awaited = false;
            if (strcmp(text_in(reply, "status"), status_name(STATUS_BUSY)) == 0)
                break;
            errand->reply = reply;
            courier->order_was_lost |= one_before_was_busy;
            return true;
        }
        one_before_was_busy |= !errand->reply && !errand->is_awaited;
    }
    cJSON_Delete(reply);
    return false;
}

/* What the round comes to if no more replies arrive. */
static Round outcome_so_far(const Courier *courier)
{
    Round outcome = ROUND_DONE;
    for (size_t i = 0; i < courier->count; i++) {
        if (courier->errands[i].is_awaited)
            return ROUND_SILENT;
        if (!courier->errands[i].reply)
            outcome = ROUND_BUSY;
    }
    return outcome;
}

/* Pushes what is undecided, and collects the replies. Each decision moves the deadline. */
static Round run_round(Courier *courier, int64_t silence_ms, int64_t *deadline_ms, Problem *problem)
{
    Buffer reply = {0};
    bool connected = push_undecided(courier, problem);
    while (connected && outcome_so_far(courier) == ROUND_SILENT) {
        int64_t left_ms = *deadline_ms - steady_ms();
        connected = producer_pop(&courier->producer, courier->reply_key,
                                 MIN_OF(silence_ms, left_ms), &reply, problem);
        if (!reply.length)
            break;
        if (take_reply(courier, buffer_text(&reply)))
            *deadline_ms = steady_ms() + courier->patience_ms;
    }
    buffer_free(&reply);
    return connected ? outcome_so_far(courier) : ROUND_FAILED;
}

static bool give_up(Courier *courier, Round last_round, Problem *problem)
{
    Problem cause = *problem;
    if (last_round == ROUND_BUSY)
        problem_set(&cause, "something else holds the event's lock");
    else if (last_round == ROUND_SILENT)
        producer_explain_silence(&courier->producer, &cause);
    return problem_set(problem, "nothing was decided for %g s: %s",
                       (double)courier->patience_ms / SECOND_MS, cause.text);
}

bool courier_ask(Courier *courier, Problem *problem)
{
    for (size_t i = 0; i < courier->count; i++)
        buffer_add_char(&courier->errands[i].message, '}');

    int64_t deadline_ms = steady_ms() + courier->patience_ms;
    int64_t silence_ms = FIRST_SILENCE_MS;
    for (unsigned failures = 1;; failures++) {
        Round round = run_round(courier, silence_ms, &deadline_ms, problem);
        if (round == ROUND_DONE)
            return true;
        if (round == ROUND_SILENT)
            silence_ms = MIN_OF(2 * silence_ms, LONGEST_SILENCE_MS);
        uv_sleep((unsigned)clock_backoff_ms(failures));
        if (steady_ms() >= deadline_ms)
            return give_up(courier, round, problem);
    }
}
