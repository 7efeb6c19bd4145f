#include "producer/entries.h"

#include "base/memory.h"
#include "producer/rejections.h"
#include "queue/keys.h"

#define PAGE_SIZE "200"
#define WAIT_MS "500"

static void add_entry(EntryPage *page, const char *id, const char *json)
{
    Entry *entry = ARENA_NEW(&page->arena, Entry);
    *entry = (Entry){arena_copy_text(&page->arena, id), arena_copy_text(&page->arena, json)};
    list_append(&page->entries, &page->arena, entry);
}

/* Each is [id, [field, value, ...]]. */
static void add_stream_entries(EntryPage *page, const redisReply *entries)
{
    for (size_t i = 0; i < entries->elements; i++) {
        const redisReply *fields = entries->element[i]->element[1];
        add_entry(page, entries->element[i]->element[0]->str,
                  fields->elements >= 2 ? fields->element[1]->str : "");
    }
}

bool entries_read_after(Producer *producer, const char *stream, const char *after_id,
                        EntryPage *page, Problem *problem)
{
    const char *key = arena_format(&page->arena, "%s%s", producer->config->prefix, stream);
    const Span words[] = {span_of("XREAD"), span_of("COUNT"), span_of(PAGE_SIZE),
                          span_of("BLOCK"), span_of(WAIT_MS), span_of("STREAMS"),
                          span_of(key),     span_of(after_id)};
    redisReply *reply = producer_call(producer, words, COUNT_OF(words), problem);
    entries_free(page);
    if (reply && reply->elements)
        add_stream_entries(page, reply->element[0]->element[1]);
    return redis_succeeded(reply);
}

bool entries_read_before(Producer *producer, const char *stream, const char *before_id,
                         EntryPage *page, Problem *problem)
{
    const char *end = before_id ? arena_format(&page->arena, "(%s", before_id) : "+";
    const Span words[] = {span_of(end), span_of("-"), span_of("COUNT"), span_of(PAGE_SIZE)};
    redisReply *reply =
        producer_call_on(producer, "XREVRANGE", stream, words, COUNT_OF(words), problem);
    entries_free(page);
    if (reply)
        add_stream_entries(page, reply);
    return redis_succeeded(reply);
}

bool entries_visit(Producer *producer, const char *stream, EntryVisitor visit, void *context,
                   Problem *problem)
{
    EntryPage page = {0};
    const char *before_id = NULL;
    bool ok;
    do {
        ok = entries_read_before(producer, stream, before_id, &page, problem);
        EACH (const Entry, entry, page.entries) {
            before_id = entry->id;
            ok = ok && visit(entry, context, problem);
        }
    } while (ok && page.entries.count);
    entries_free(&page);
    return ok;
}

bool entries_delete(Producer *producer, const char *stream, const Entry *entry, Problem *problem)
{
    Span id = span_of(entry->id);
    return redis_succeeded(producer_call_on(producer, "XDEL", stream, &id, 1, problem));
}

bool entries_visit_rejected(Producer *producer, const char *folded_user, EntryVisitor visit,
                            void *context, Problem *problem)
{
    const Span range[] = {span_of("0"), span_of("-1")};
    redisReply *reply = producer_call_on(producer, "LRANGE", KEY_REJECTED, range, 2, problem);
    bool ok = reply;
    for (size_t i = 0; ok && i < reply->elements; i++) {
        const Entry entry = {NULL, reply->element[i]->str};
        ok = !rejection_names_user(entry.json, folded_user) || visit(&entry, context, problem);
    }
    freeReplyObject(reply);
    return ok;
}

bool entries_delete_rejected(Producer *producer, const Entry *entry, Problem *problem)
{
    const Span words[] = {span_of("1"), span_of(entry->json)};
    return redis_succeeded(producer_call_on(producer, "LREM", KEY_REJECTED, words, 2, problem));
}

void entries_free(EntryPage *page)
{
    arena_free(&page->arena);
    *page = (EntryPage){0};
}
