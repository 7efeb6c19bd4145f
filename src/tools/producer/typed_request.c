#include "producer/typed_request.h"

#include "producer/client.h"
#include "producer/request_words.h"
#include "protocol/json.h"
#include "protocol/parse.h"
#include "protocol/scan.h"
#include "terminal/command.h"
#include "terminal/stream.h"

typedef struct {
    RetryingClient client;
    Buffer given; /* The request as the user wrote it. */
    Buffer message;
    Parsed parsed;
    int exit_status;
    Arena arena;
} Sending;

static bool read_request(Sending *sending, char *const *words, Problem *problem)
{
    Buffer *given = &sending->given;
    const char *first = words[0];
    bool is_alone = !words[1];
    Problem cause;
    if (is_alone && strcmp(first, "-") == 0)
        return stream_read_all(stdin, MAX_MESSAGE_BYTES, given, &cause) ||
               problem_set(problem, "standard input: %s", cause.text);
    if (is_alone && *text_trim(span_of(first)).bytes == '{') {
        buffer_add(given, first);
        return true;
    }
    List members = {0};
    bool ok = words_read(&members, &sending->arena, words, problem);
    buffer_add(given, members_as_object(members, &sending->arena));
    return ok;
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
    buffer_add_char(message, '{');
    if (!cJSON_GetObjectItemCaseSensitive(object, "id"))
        json_text(message, "id", producer_new_id(&sending->arena));
    if (!cJSON_GetObjectItemCaseSensitive(object, "reply_to"))
        json_text(message, "reply_to", sending->client.reply_key);
    if (object->child)
        json_next(message);
    const char *members = strchr(given.bytes, '{') + 1;
    buffer_add_bytes(message, members, given.length - (size_t)(members - given.bytes));
    cJSON_Delete(object);
    return true;
}

/* Reads the message as the daemon will, to learn where the reply comes. */
static bool add_request(Sending *sending, Problem *problem)
{
    RetryingClient *client = &sending->client;
    Parsed *parsed = &sending->parsed;
    Span message = {sending->message.bytes, sending->message.length};
    request_parse(parsed, &sending->arena, message,
                  producer_reply_key(&client->producer, &sending->arena, ""));
    if (parsed->rejection)
        return problem_set(problem, "the request could get no reply: %s", parsed->rejection);

    const char *id = parsed->request.id;
    const char *key = parsed->reply_to ? parsed->reply_to
                                       : producer_reply_key(&client->producer, &sending->arena, id);
    if (strcmp(key, client->reply_key) != 0)
        client_use_reply_key(client, key);
    buffer_add_bytes(client_add_message(client, id), message.bytes, message.length);
    return true;
}

static bool on_answer(const Answer *answer, void *context, Problem *problem)
{
    ((Sending *)context)->exit_status = answer_exit_status(answer);
    return stream_print_json_line(answer->text, problem);
}

static bool exchange(Sending *sending, Problem *problem)
{
    RetryingClient *client = &sending->client;
    Problem cause;
    if (client_ask(client, on_answer, sending, &cause))
        return true;
    if (client->busy_reply.length &&
        !stream_print_json_line(buffer_text(&client->busy_reply), problem))
        return false;
    if (sending->parsed.refusal || client->requests[0].is_decided)
        return problem_set(problem, "%s", cause.text);
    return problem_set(problem, "%s; it may yet take effect, so retry with id=%s", cause.text,
                       sending->parsed.request.id);
}

int typed_request_send(const RedisConfig *config, char *const *words, int64_t patience_ms)
{
    Problem problem;
    Sending sending = {0};
    client_init(&sending.client, config, patience_ms);
    bool ok = read_request(&sending, words, &problem) && complete_request(&sending, &problem) &&
              add_request(&sending, &problem) &&
              producer_connect(&sending.client.producer, &problem) && exchange(&sending, &problem);
    client_close(&sending.client);
    buffer_free(&sending.given);
    buffer_free(&sending.message);
    arena_free(&sending.arena);
    return ok ? sending.exit_status : command_fail("%s", problem.text);
}
