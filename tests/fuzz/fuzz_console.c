/* Any bytes from a browser are refused, or give a request that the daemon answers on the console's
 * own list, with the op and the id that the console checked. */
#include "console/input.h"
#include "protocol/member.h"
#include "protocol/parse.h"
#include "protocol/scan.h"
#include "target.h"

#define REPLY_PREFIX "q:reply:"
#define REPLY_KEY REPLY_PREFIX "own"

static void check_message(const Change *change, Arena *arena)
{
    Buffer text = {0};
    input_write_change(&text, change, REPLY_KEY, 1900000000000);
    Span message = {text.bytes, text.length};
    Parsed parsed;
    request_parse(&parsed, arena, message, REPLY_PREFIX);
    REQUIRE(!parsed.rejection && !parsed.batched.count);
    REQUIRE(text_equals(parsed.reply_to, REPLY_KEY));
    REQUIRE(parsed.refusal || text_equals(parsed.request.id, change->id));
    cJSON *object = scan_object(message, NULL);
    REQUIRE(text_equals(member_text(object, "op"), change->op));
    cJSON_Delete(object);
    buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    Span body = {arena_copy(&arena, (const char *)data, size), MIN_OF(size, MAX_BODY_BYTES)};
    Change change;
    Problem problem;
    if (input_read_change(&change, &arena, body, &problem))
        check_message(&change, &arena);

    const char *password = input_read_text(&arena, body, "password");
    REQUIRE(!password || input_is_text(span_of(password)));
    Question question;
    REQUIRE(!input_read_question(&question, &arena, body) || input_is_text(span_of(question.name)));
    const char *cookie = input_read_cookie(&arena, body.bytes, "headcount_1");
    REQUIRE(!cookie || !strchr(cookie, ';'));
    REQUIRE(!input_is_text(body) || strlen(body.bytes) == body.length);
    if (input_is_own_host(body.bytes, &(Endpoint){"127.0.0.1", 8390}, "box"))
        REQUIRE(strcasestr(body.bytes, "localhost") || strstr(body.bytes, "127.0.0.1") ||
                strstr(body.bytes, "::1"));
    arena_free(&arena);
    return 0;
}
