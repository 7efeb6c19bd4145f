#include <stdlib.h>

#include "cli/command.h"
#include "cli/stream.h"
#include "cli/words.h"
#include "protocol/json.h"
#include "protocol/parse.h"
#include "protocol/scan.h"
#include "queue/producer.h"

#define EXIT_REFUSED 1

enum {
    FLAG_TIMEOUT,
};

typedef struct {
    Producer producer;
    int64_t timeout_ms;
    Buffer given; /* The request as the user wrote it. */
    Buffer message;
    Parsed parsed;
    Buffer reply;
    Arena arena;
} Sending;

static bool read_request(Buffer *given, const Invocation *invocation, Problem *problem)
{
    const char *first = invocation->operands[0];
    bool is_alone = invocation->operand_count == 1;
    Problem cause;
    if (is_alone && strcmp(first, "-") == 0)
        return stream_read_all(stdin, MAX_MESSAGE_BYTES, given, &cause) ||
               problem_set(problem, "standard input: %s", cause.text);
    if (!is_alone || *text_trim(span_of(first)).bytes != '{')
        return words_to_json(given, invocation->operands, invocation->operand_count, problem);
    buffer_add(given, first);
    return true;
}

/* Puts what is missing in front of the user's own text, which printing anew could change. The reply
 * list is a fresh one, because the id's own may hold the answer to an earlier push. */
static bool complete_request(Sending *sending, Problem *problem)
{
    Span given = {buffer_text(&sending->given), sending->given.length};
    cJSON *object = scan_object(given, NULL);
    if (!object)
        return problem_set(problem, "the request is not a JSON object");

    Buffer *message = &sending->message;
    const char *fresh = producer_new_id(&sending->arena);
    buffer_add_char(message, '{');
    if (!cJSON_GetObjectItemCaseSensitive(object, "id"))
        json_text(message, "id", fresh);
    if (!cJSON_GetObjectItemCaseSensitive(object, "reply_to"))
        json_text(message, "reply_to",
                  producer_reply_key(&sending->producer, &sending->arena, fresh));
    if (object->child)
        json_next(message);
    const char *members = strchr(given.bytes, '{') + 1;
    buffer_add_bytes(message, members, given.length - (size_t)(members - given.bytes));
    cJSON_Delete(object);
    return true;
}

static bool exchange(Sending *sending, Problem *problem)
{
    Producer *producer = &sending->producer;
    Parsed *parsed = &sending->parsed;
    Span message = {sending->message.bytes, sending->message.length};
    request_parse(parsed, &sending->arena, message,
                  producer_reply_key(producer, &sending->arena, ""));
    if (parsed->rejection)
        return problem_set(problem, "the request could get no reply: %s", parsed->rejection);
    if (!producer_connect(producer, problem))
        return false;

    const char *id = parsed->request.id;
    const char *key =
        parsed->reply_to ? parsed->reply_to : producer_reply_key(producer, &sending->arena, id);
    Problem cause;
    if (producer_push(producer, &message, 1, &cause) &&
        producer_pop(producer, key, sending->timeout_ms, &sending->reply, &cause)) {
        if (sending->reply.length)
            return true;
        producer_explain_silence(producer, &cause);
    }
    if (parsed->refusal)
        return problem_set(problem, "no reply: %s", cause.text);
    return problem_set(problem, "no reply: %s; it may yet take effect, so retry with id=%s",
                       cause.text, id);
}

static int exit_status_of(const char *text)
{
    cJSON *reply = cJSON_Parse(text);
    const char *status = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(reply, "status"));
    bool is_decision = status && strcmp(status, status_name(STATUS_BUSY)) != 0 &&
                       strcmp(status, status_name(STATUS_ERROR)) != 0;
    bool is_refusal = cJSON_GetObjectItemCaseSensitive(reply, "message");
    cJSON_Delete(reply);
    if (!is_decision)
        return EXIT_TROUBLE;
    return is_refusal ? EXIT_REFUSED : EXIT_SUCCESS;
}

static bool print_reply(const char *reply, Problem *problem)
{
    Buffer out = {0};
    stream_add_json(&out, reply);
    buffer_add_char(&out, '\n');
    bool ok = stream_print(&out, problem);
    buffer_free(&out);
    return ok;
}

static int run_send(const Invocation *invocation)
{
    Sending sending = {.producer.config = &invocation->config->redis};
    Problem problem;
    bool ok =
        command_read_timeout(invocation->flags[FLAG_TIMEOUT], "5", &sending.timeout_ms, &problem) &&
        read_request(&sending.given, invocation, &problem) &&
        complete_request(&sending, &problem) && exchange(&sending, &problem) &&
        print_reply(buffer_text(&sending.reply), &problem);
    int status =
        ok ? exit_status_of(buffer_text(&sending.reply)) : command_fail("%s", problem.text);
    producer_close(&sending.producer);
    buffer_free(&sending.given);
    buffer_free(&sending.message);
    buffer_free(&sending.reply);
    arena_free(&sending.arena);
    return status;
}

const Command SEND_COMMAND = {
    .name = "send",
    .operands = "KEY=VALUE... | JSON | -",
    .summary = "Push one request and print its reply",
    .details = "  headcount send op=hold event=conf user=ann quantity=2\n\n"
               "KEY:=JSON gives any JSON value, and - reads the request from standard input.\n"
               "Exits 0 on success, 1 on a refusal, and 2 if nothing was decided.",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .flags[FLAG_TIMEOUT] = {"timeout", "SECONDS", "wait this long for the reply (5)"},
    .run = run_send,
};
