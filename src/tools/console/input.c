#include "console/input.h"

#include <arpa/inet.h>
#include <strings.h>

#include "protocol/json.h"
#include "protocol/member.h"
#include "protocol/scan.h"

#define ID_START "console-"
#define ID_DIGITS 32

/* The ops that the pages send. An erasure runs `headcount erase` instead, which also clears Redis.
 */
static const char *const CHANGING_OPS[] = {
    "set_event",    "restock",       "add_codes",    "add_seats",    "block_seats",
    "cancel_event", "draw",          "register",     "hold",         "admit",
    "confirm",      "change",        "cancel",       "redeem",       "unredeem",
    "set_order",    "release_order", "cancel_order", "redeem_order",
};

/* For what only the daemon can tell: a ticket, and an order's state. */
static const char *const READING_OPS[] = {"get_registration", "get_order"};

static bool is_among(const char *text, const char *const *texts, size_t count,
                     int (*compare)(const char *, const char *))
{
    for (size_t i = 0; i < count; i++)
        if (compare(text, texts[i]) == 0)
            return true;
    return false;
}

static bool is_address(const char *host)
{
    struct in6_addr address;
    return inet_pton(AF_INET, host, &address) == 1 || inet_pton(AF_INET6, host, &address) == 1;
}

bool input_is_own_host(const char *header, const Endpoint *listener, const char *machine)
{
    /* The port is not compared, because a tunnel or a container may change it. */
    const int any_port = 80;
    Endpoint asked;
    if (!header || !endpoint_parse(span_of(header), any_port, &asked))
        return false;
    const char *const own[] = {listener->host, "localhost", "127.0.0.1", "::1"};
    bool listens_everywhere =
        text_equals(listener->host, "0.0.0.0") || text_equals(listener->host, "::");
    return is_among(asked.host, own, COUNT_OF(own), strcasecmp) ||
           (listens_everywhere && (is_address(asked.host) || strcasecmp(asked.host, machine) == 0));
}

bool input_is_text(Span text)
{
    return text.length <= MAX_ARGUMENT_BYTES && !memchr(text.bytes, 0, text.length) &&
           text_is_utf8(text);
}

static const char *copy_text(Arena *arena, const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(member(object, key));
    return text && input_is_text(span_of(text)) ? arena_copy_text(arena, text) : NULL;
}

const char *input_read_text(Arena *arena, Span body, const char *key)
{
    cJSON *object = scan_object(body, NULL);
    const char *text = copy_text(arena, object, key);
    cJSON_Delete(object);
    return text;
}

static bool read_argument(Arena *arena, const cJSON *object, const char *key, const char **text)
{
    *text = member(object, key) ? copy_text(arena, object, key) : "";
    return *text;
}

bool input_read_question(Question *question, Arena *arena, Span body)
{
    cJSON *object = scan_object(body, NULL);
    bool ok = object && read_argument(arena, object, "event", &question->event) &&
              read_argument(arena, object, "name", &question->name) &&
              read_argument(arena, object, "search", &question->search) &&
              read_argument(arena, object, "status", &question->status) &&
              read_argument(arena, object, "option", &question->option) &&
              read_argument(arena, object, "from", &question->from);
    cJSON_Delete(object);
    return ok;
}

const char *input_read_cookie(Arena *arena, const char *header, const char *name)
{
    char *rest = header ? arena_copy_text(arena, header) : NULL;
    for (char *value; (value = strsep(&rest, ";"));) {
        const char *key = strsep(&value, "=");
        if (text_equals(key + strspn(key, " "), name))
            return value;
    }
    return NULL;
}

/* An id of this form can hold no personal data, and cannot be one that an application uses. */
static bool is_console_id(const char *id)
{
    return id && text_starts_with(id, ID_START) && strlen(id) == strlen(ID_START) + ID_DIGITS &&
           strspn(id + strlen(ID_START), "0123456789abcdef") == ID_DIGITS;
}

static bool has_known_op(const cJSON *request)
{
    return is_among(member_text(request, "op"), CHANGING_OPS, COUNT_OF(CHANGING_OPS), strcmp);
}

/* Whether the request has one of CHANGING_OPS, or is an `all` whose steps do. */
static bool may_send(const cJSON *request)
{
    if (!text_equals(member_text(request, "op"), "all"))
        return has_known_op(request);
    const cJSON *steps = member(request, "steps");
    for (const cJSON *step = steps ? steps->child : NULL; step; step = step->next)
        if (!has_known_op(step))
            return false;
    return cJSON_GetArraySize(steps) > 0;
}

static bool check_change(const Change *change, const cJSON *object, Problem *problem)
{
    if (!is_console_id(change->id))
        return problem_set(problem, "The id must be " ID_START " and %d hexadecimal digits.",
                           ID_DIGITS);
    if (!change->only_reads && !may_send(object))
        return problem_set(problem, "The console does not send that op.");
    if (member(object, "reply_to") || member(object, "deadline"))
        return problem_set(problem, "The console sets reply_to and deadline itself.");
    return change->subject || problem_set(problem, "A change must name its event or its order.");
}

bool input_read_change(Change *change, Arena *arena, Span body, Problem *problem)
{
    bool is_cut = false;
    cJSON *object = body.length && body.bytes[0] == '{' ? scan_object(body, &is_cut) : NULL;
    if (!object || is_cut) {
        cJSON_Delete(object);
        return problem_set(problem, "A change must be a JSON object of a usual size.");
    }
    const cJSON *first_step = cJSON_GetArrayItem(member(object, "steps"), 0);
    const char *event = copy_text(arena, first_step ? first_step : object, "event");
    const char *order = copy_text(arena, object, "order");
    *change = (Change){
        .id = copy_text(arena, object, "id"),
        .op = copy_text(arena, object, "op"),
        .only_reads =
            is_among(member_text(object, "op"), READING_OPS, COUNT_OF(READING_OPS), strcmp),
        .subject = event   ? arena_format(arena, "the event \"%s\"", event)
                   : order ? "an order"
                           : NULL,
        .members = {body.bytes + 1, body.length - 1},
    };
    bool ok = check_change(change, object, problem);
    cJSON_Delete(object);
    return ok;
}

void input_write_change(Buffer *message, const Change *change, const char *reply_key,
                        int64_t deadline_ms)
{
    buffer_add_char(message, '{');
    json_text(message, "reply_to", reply_key);
    json_time(message, "deadline", deadline_ms);
    buffer_add_char(message, ',');
    buffer_add_bytes(message, change->members.bytes, change->members.length);
}
