#include "rules/pool.h"

#include <stdlib.h>

#define LEAST_PAGE_CODES 64

bool pool_has_expired(const Event *event)
{
    int64_t expire_ms = event->terms.codes_expire_ms;
    return expire_ms != NONE && event->batch->now_ms >= expire_ms;
}

bool pool_has_key(Event *event, CodeKey *key)
{
    return key->code || !event->stored_counts.last_code ||
           event_has_item(event, &key->fetch, &event->wants.code_keys, key);
}

bool pool_has_keys(Event *event, List spelled_codes)
{
    bool has_all = true;
    EACH (const Spelled, code, spelled_codes)
        has_all &= pool_has_key(event, event_code_key(event, event_key(event, *code)));
    return has_all;
}

/* Not through the journal: this only changes the form of what was loaded. */
static void unpack_ordinals(Registration *registration)
{
    Event *event = registration->event;
    for (const char *at = registration->stored_codes; at && *at;) {
        char *end;
        Code *code = event_stored_code(event, strtoll(at, &end, 10));
        list_append(&registration->codes, &event->batch->arena, code);
        at = end + (*end != '\0');
    }
    registration->stored_codes = NULL;
}

bool pool_has_codes_of(Registration *registration)
{
    Event *event = registration->event;
    unpack_ordinals(registration);
    bool has_all = true;
    EACH (Code, code, registration->codes)
        if (code->state == CODE_MISSING)
            has_all &= event_has_item(event, &code->fetch, &event->wants.codes, code);
    return has_all;
}

static bool has_every_free_code(const Event *event)
{
    return event->pool.stored_complete ||
           event->stored_counts.codes_used_to >= event->stored_counts.last_code;
}

void pool_want_free(Event *event, int64_t count)
{
    if (has_every_free_code(event))
        return;
    event_want_more(event, &event->pool.fetch);
    event->wants.free_codes += count;
}

static int64_t count_free(List codes)
{
    int64_t count = 0;
    EACH (const Code, code, codes)
        count += code->state == CODE_FREE;
    return count;
}

/* So that codes which were redeemed from a flyer are read past only once. */
static void skip_used_codes(Event *event)
{
    const Pool *pool = &event->pool;
    if (!pool->fetch)
        return;
    const Code *first = pool->stored.count ? pool->stored.items[0] : NULL;
    int64_t used_to = first ? first->ordinal - 1 : event->stored_counts.last_code;
    event->counts.codes_used_to = MAX_OF(event->counts.codes_used_to, used_to);
}

void pool_reconcile(Event *event)
{
    Pool *pool = &event->pool;
    skip_used_codes(event);
    if (!event->terms.codes || pool->reconciled || !has_every_free_code(event))
        return;
    pool->reconciled = true;
    int64_t most =
        event->counts.tally.confirmed + count_free(pool->stored) + count_free(pool->added);
    if (most < event->terms.capacity) {
        event->terms.capacity = most;
        event->waitlist.served = false;
    }
}

static void change_state(Event *event, Code *code, CodeState state)
{
    Batch *batch = event->batch;
    SET(batch, code->state, state);
    if (code->changed)
        return;
    SET(batch, code->changed, true);
    APPEND(batch, event->pool.changed, code);
}

void pool_give(Registration *registration, Code *code)
{
    Batch *batch = registration->event->batch;
    REQUIRE(code->state == CODE_FREE);
    change_state(registration->event, code, CODE_ISSUED);
    SET(batch, code->registration_seq, registration->seq);
    SET(batch, code->registration, registration->name);
    APPEND(batch, registration->codes, code);
    SET(batch, registration->codes_changed, true);
}

/* Passes over the codes that were redeemed straight from a flyer. */
static Code *take_next_free(Event *event)
{
    Pool *pool = &event->pool;
    for (;;) {
        uint32_t stored_count = pool->stored.count;
        if (pool->gone >= stored_count && !has_every_free_code(event))
            return NULL;
        REQUIRE(pool->gone < stored_count + pool->added.count);
        Code *code = pool->gone < stored_count ? pool->stored.items[pool->gone]
                                               : pool->added.items[pool->gone - stored_count];
        ADD(event->batch, pool->gone, 1);
        SET(event->batch, event->counts.codes_used_to, code->ordinal);
        if (code->state == CODE_FREE)
            return code;
    }
}

static void void_last_code(Registration *registration)
{
    Event *event = registration->event;
    Batch *batch = event->batch;
    ADD(batch, registration->codes.count, -1);
    SET(batch, registration->codes_changed, true);
    Code *code = registration->codes.items[registration->codes.count];
    if (code->state != CODE_MISSING)
        change_state(event, code, CODE_VOID);
    ADD(batch, event->terms.capacity, -1);
}

bool pool_fit_codes(Registration *registration, int64_t count)
{
    Event *event = registration->event;
    if (!pool_has_codes_of(registration))
        return false;
    while (registration->codes.count > count)
        void_last_code(registration);
    while (registration->codes.count < count) {
        Code *code = take_next_free(event);
        if (!code) {
            pool_want_free(event, count + MAX_OF(event->pool.stored.count, LEAST_PAGE_CODES));
            return false;
        }
        pool_give(registration, code);
    }
    return true;
}

void pool_redeem(Event *event, Code *code)
{
    change_state(event, code, CODE_REDEEMED);
    SET(event->batch, code->redeemed_ms, event->batch->now_ms);
}

void pool_add(Event *event, CodeKey *key, const char *spelling)
{
    Batch *batch = event->batch;
    Code *code = ARENA_NEW(&batch->arena, Code);
    ADD(batch, event->counts.last_code, 1);
    *code = (Code){
        .ordinal = event->counts.last_code, .key = key->key, .spelling = spelling, .is_new = true};
    change_state(event, code, CODE_FREE);
    SET(batch, key->code, code);
    APPEND(batch, event->pool.added, code);
    ADD(batch, event->terms.capacity, 1);
    SET(batch, event->waitlist.served, false);
}
