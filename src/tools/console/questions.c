#include "console/questions.h"

#include "console/input.h"
#include "producer/entries.h"
#include "protocol/json.h"
#include "protocol/member.h"
#include "queue/keys.h"

#define SEARCHED_CHANGES 2000

bool questions_read(Exchange *exchange, Question *question)
{
    if (input_read_question(question, &exchange->arena, exchange->body))
        return true;
    http_tell(exchange, MHD_HTTP_BAD_REQUEST, "That is too long for a name, or is not text.");
    return false;
}

static Buffer start_object(void)
{
    Buffer out = {0};
    buffer_add_char(&out, '{');
    return out;
}

/* Answers with the object, or with `trouble` if that is not NULL. Frees the object. */
static void finish(Exchange *exchange, Buffer *out, const Problem *trouble)
{
    buffer_add_char(out, '}');
    if (trouble)
        http_tell(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, trouble->text);
    else
        http_answer(exchange, MHD_HTTP_OK, JSON_TYPE, (Span){out->bytes, out->length});
    buffer_free(out);
}

void questions_browse(Console *console, Exchange *exchange, void (*browse)(Reading *reading),
                      bool is_in_event)
{
    Question question;
    if (!questions_read(exchange, &question))
        return;
    Problem problem;
    Buffer out = start_object();
    MYSQL *mysql = readers_borrow(&console->readers, &problem);
    Reading reading = {mysql, &question, &out, &problem, .has_failed = !mysql};
    if (is_in_event)
        reading_find_event(&reading);
    browse(&reading);
    if (mysql)
        readers_return(&console->readers, mysql);
    finish(exchange, &out, reading.has_failed ? &problem : NULL);
    if (reading.is_missing)
        exchange->status = MHD_HTTP_NOT_FOUND;
    reading_free(&reading);
}

void questions_status(Console *console, Exchange *exchange)
{
    Buffer out = start_object();
    json_boolean(&out, "is_read_only", console->is_read_only);
    Problem problem;
    MYSQL *mysql = readers_borrow(&console->readers, &problem);
    if (mysql)
        readers_return(&console->readers, mysql);
    else
        json_text(&out, "database_trouble", problem.text);
    monitor_add_state(&console->monitor, &out);
    finish(exchange, &out, NULL);
}

void questions_traffic(Console *console, Exchange *exchange)
{
    Buffer out = start_object();
    monitor_add_samples(&console->monitor, &out);
    finish(exchange, &out, NULL);
}

/* Any Redis client may have written the entry, so it need not be JSON. The page therefore gets it
 * as a string. */
static void add_entry(Buffer *out, const char *json)
{
    json_next(out);
    json_add_string(out, json ? json : "");
}

void questions_rejected(Console *console, Exchange *exchange)
{
    Producer producer = {.config = &console->config->redis};
    Problem problem;
    const Span range[] = {span_of("0"), span_of("49")};
    redisReply *reply = producer_call_on(&producer, "LRANGE", KEY_REJECTED, range, 2, &problem);
    Buffer out = start_object();
    buffer_add(&out, "\"entries\":[");
    for (size_t i = 0; reply && i < reply->elements; i++)
        add_entry(&out, reply->element[i]->str);
    buffer_add_char(&out, ']');
    finish(exchange, &out, reply ? NULL : &problem);
    freeReplyObject(reply);
    producer_close(&producer);
}

static bool is_about(const Entry *entry, const char *event)
{
    cJSON *change = cJSON_Parse(entry->json);
    bool matches = text_equals(member_text(change, "event"), event);
    cJSON_Delete(change);
    return matches;
}

static bool add_changes(Producer *producer, const char *event, Buffer *out, Problem *problem)
{
    EntryPage page = {0};
    const char *before_id = NULL;
    int64_t read_count = 0, found_count = 0;
    bool ok;
    buffer_add(out, "\"entries\":[");
    do {
        ok = entries_read_before(producer, KEY_CHANGES, before_id, &page, problem);
        read_count += page.entries.count;
        EACH (const Entry, entry, page.entries) {
            before_id = entry->id;
            if (is_about(entry, event) && found_count++ < PAGE_ROWS)
                add_entry(out, entry->json);
        }
    } while (page.entries.count && found_count < PAGE_ROWS && read_count < SEARCHED_CHANGES);
    buffer_add_char(out, ']');
    json_number(out, "searched", read_count);
    entries_free(&page);
    return ok;
}

void questions_feed(Console *console, Exchange *exchange)
{
    Question question;
    if (!questions_read(exchange, &question))
        return;
    Producer producer = {.config = &console->config->redis};
    Problem problem;
    Buffer out = start_object();
    bool ok = add_changes(&producer, question.event, &out, &problem);
    finish(exchange, &out, ok ? NULL : &problem);
    producer_close(&producer);
}
