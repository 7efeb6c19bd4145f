/* Redis can refuse a list in two ways. If the key has the wrong type, the script says which list it
 * was. If an ACL denies the key, the whole call is refused, and each of its lists is then sent
 * alone. Either way the refused list's messages are recalled from Redis, and rejected. */
#include "queue/answers.h"

#include <utlist.h>

#include "base/map.h"
#include "protocol/render.h"
#include "queue/keys.h"

#define REPLY_SECONDS 3600
#define KEPT_REJECTIONS 1000

/* Redis does nothing else while a script runs, so each call stays near a millisecond. Lua's
 * unpack() also fails at about 8,000 values. */
#define CALL_LISTS 100
#define CALL_ANSWERS 1000
#define CALL_BYTES (256 * KIB)

typedef struct {
    uint64_t number;
    Span json;
} Answer;

typedef struct {
    const char *key;
    bool holds_rejections;
    List answers;
} AnswerList;

struct AnswerCall {
    Arena arena; /* The call itself is in it. */
    List lists;
    Map lists_by_key;
    size_t count;
    size_t bytes;
    const char *refusal; /* If set, the call only reads its messages back, to reject them. */
    AnswerCall *prev, *next;
};

static AnswerCall *call_new(void)
{
    Arena arena = {0};
    AnswerCall *call = ARENA_NEW(&arena, AnswerCall);
    call->arena = arena;
    return call;
}

static void call_free(Answers *answers, AnswerCall *call)
{
    answers->count -= call->count;
    answers->bytes -= call->bytes;
    arena_free(&call->arena);
}

/* `key` must be in the call's arena. */
static AnswerList *list_for(AnswerCall *call, const char *key, bool holds_rejections)
{
    AnswerList **list = (AnswerList **)map_slot(&call->lists_by_key, &call->arena, key);
    if (!*list) {
        *list = ARENA_NEW(&call->arena, AnswerList);
        **list = (AnswerList){key, holds_rejections};
        list_append(&call->lists, &call->arena, *list);
    }
    return *list;
}

static void add_to_list(Answers *answers, AnswerCall *call, AnswerList *list, Answer answer)
{
    Answer *copy = ARENA_NEW(&call->arena, Answer);
    *copy = answer;
    copy->json.bytes = arena_copy(&call->arena, answer.json.bytes, answer.json.length);
    list_append(&list->answers, &call->arena, copy);
    call->count++;
    call->bytes += answer.json.length;
    answers->count++;
    answers->bytes += answer.json.length;
}

/* One argument for all the numbers, since each argument costs Redis a string in Lua. */
static void add_plan(Buffer *command, const AnswerCall *call)
{
    Buffer plan = {0};
    EACH (const AnswerList, list, call->lists) {
        buffer_add_char(&plan, list_index ? ',' : '[');
        buffer_add_number(&plan, list->answers.count);
        EACH (const Answer, answer, list->answers) {
            buffer_add(&plan, ",\""); /* As a string, which Lua need not format again. */
            buffer_add_number(&plan, (int64_t)answer->number);
            buffer_add_char(&plan, '"');
        }
    }
    buffer_add_char(&plan, ']');
    resp_add_argument(command, (Span){plan.bytes, plan.length});
    buffer_free(&plan);
}

static void prepare_pushing(RedisSession *session, AnswerCall *call)
{
    List keys = {0};
    EACH (const AnswerList, list, call->lists)
        list_append(&keys, &call->arena, list->key);
    Buffer *command = redis_session_prepare(session, LUA_ANSWER, keys, 3 + call->count);
    resp_add_number(command, REPLY_SECONDS);
    resp_add_number(command, KEPT_REJECTIONS - 1);
    add_plan(command, call);
    EACH (const AnswerList, list, call->lists)
        EACH (const Answer, answer, list->answers)
            resp_add_argument(command, answer->json);
}

static void prepare_recalling(RedisSession *session, const AnswerCall *call)
{
    const AnswerList *list = list_last(call->lists);
    Buffer *command = redis_session_prepare(session, LUA_RECALL, (List){0}, 1 + call->count);
    resp_add_number(command, 2 * REJECTED_MESSAGE_BYTES);
    EACH (const Answer, answer, list->answers)
        resp_add_number(command, (int64_t)answer->number);
}

static void send_call(Answers *answers, AnswerCall *call)
{
    if (call->refusal)
        prepare_recalling(answers->session, call);
    else
        prepare_pushing(answers->session, call);
    redis_session_call(answers->session, answers->on_reply);
    DL_APPEND(answers->sent, call);
}

void answers_send(Answers *answers)
{
    if (answers->gathering)
        send_call(answers, answers->gathering);
    answers->gathering = NULL;
}

/* The call that has room for one more answer. */
static AnswerCall *gathering(Answers *answers)
{
    const AnswerCall *call = answers->gathering;
    if (call && (call->lists.count == CALL_LISTS || call->count == CALL_ANSWERS ||
                 call->bytes > CALL_BYTES))
        answers_send(answers);
    if (!answers->gathering)
        answers->gathering = call_new();
    return answers->gathering;
}

void answers_add_reply(Answers *answers, uint64_t number, const char *id, const char *reply_to,
                       Span json)
{
    char key[MAX_PREFIX_BYTES + sizeof KEY_REPLY + MAX_NAME_BYTES];
    if (!reply_to)
        stpcpy(stpcpy(stpcpy(key, answers->prefix), KEY_REPLY), id);
    AnswerCall *call = gathering(answers);
    AnswerList *list =
        list_for(call, arena_copy_text(&call->arena, reply_to ? reply_to : key), false);
    add_to_list(answers, call, list, (Answer){number, json});
}

void answers_add_rejection(Answers *answers, uint64_t number, const char *reason, Span message)
{
    Buffer json = {0};
    render_rejection(&json, reason, message, clock_now_ms());
    AnswerCall *call = gathering(answers);
    const char *key = arena_format(&call->arena, "%s" KEY_REJECTED, answers->prefix);
    add_to_list(answers, call, list_for(call, key, true),
                (Answer){number, {json.bytes, json.length}});
    buffer_free(&json);
    answers->rejected_count++;
}

static bool is_wrong_type(const char *error)
{
    return strstr(error, "WRONGTYPE");
}

/* Without `error`, sends one list of a call again by itself. With the error that refused the list,
 * recalls its messages. */
static void follow_up(Answers *answers, const AnswerList *list, const char *error)
{
    AnswerCall *call = call_new();
    AnswerList *copy =
        list_for(call, arena_copy_text(&call->arena, list->key), list->holds_rejections);
    EACH (const Answer, answer, list->answers)
        add_to_list(answers, call, copy, *answer);
    if (error && is_wrong_type(error))
        call->refusal = "nowhere to reply: the reply key is not a list";
    else if (error)
        call->refusal = arena_format(&call->arena, "nowhere to reply: Redis says %s", error);
    send_call(answers, call);
}

static void end_oldest_call(Answers *answers)
{
    AnswerCall *call = answers->sent;
    DL_DELETE(answers->sent, call);
    call_free(answers, call);
}

bool answers_take_error(Answers *answers, const char *error)
{
    const AnswerCall *call = answers->sent;
    const AnswerList *last = list_last(call->lists);
    bool is_alone = call->lists.count == 1;
    bool is_about_keys = text_starts_with(error, "NOPERM") || text_starts_with(error, "CROSSSLOT");
    if (!is_about_keys || call->refusal || (is_alone && last->holds_rejections))
        return false;
    EACH (const AnswerList, list, call->lists)
        follow_up(answers, list, is_alone ? error : NULL);
    end_oldest_call(answers);
    return true;
}

static const char *take_recalled(Answers *answers, const AnswerCall *call, const redisReply *reply)
{
    const AnswerList *list = list_last(call->lists);
    if (reply->elements != call->count)
        return ODD_REPLY_TEXT;
    EACH (const Answer, answer, list->answers) {
        const redisReply *start = reply->element[answer_index];
        answers_add_rejection(answers, answer->number, call->refusal,
                              (Span){start->str, start->len});
    }
    return NULL;
}

static const char *take_refusals(Answers *answers, const AnswerCall *call, const redisReply *reply)
{
    for (size_t i = 0; i + 1 < reply->elements; i += 2) {
        size_t place = (size_t)reply->element[i]->integer;
        const char *error = reply->element[i + 1]->str;
        if (place >= call->lists.count || !error)
            return ODD_REPLY_TEXT;
        const AnswerList *list = call->lists.items[place];
        if (!list->holds_rejections)
            follow_up(answers, list, error);
        else if (is_wrong_type(error))
            outage_report(&answers->rejected_list, "the rejected key is not a list, so messages "
                                                   "that cannot be answered stay in flight");
        else
            return error;
    }
    return NULL;
}

const char *answers_take_reply(Answers *answers, const redisReply *reply)
{
    const AnswerCall *call = answers->sent;
    if (reply->type != REDIS_REPLY_ARRAY)
        return ODD_REPLY_TEXT;
    const char *failure = (call->refusal ? take_recalled : take_refusals)(answers, call, reply);
    end_oldest_call(answers);
    return failure;
}

void answers_forget(Answers *answers)
{
    if (answers->gathering)
        call_free(answers, answers->gathering);
    answers->gathering = NULL;
    while (answers->sent)
        end_oldest_call(answers);
}
