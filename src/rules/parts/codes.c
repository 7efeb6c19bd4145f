#include "rules/parts/codes.h"

#include "base/map.h"
#include "base/numbers.h"
#include "base/text.h"
#include "rules/fields.h"
#include "rules/parts/timers.h"

#define LEAST_PAGE_CODES 64

typedef struct {
    Code *code; /* NULL if the pool has none such. */
    const Need *need;
} KeySlot;

typedef struct Codes {
    Map by_key;     /* KeySlot. */
    Map by_ordinal; /* Code. */
    List changed;

    List stored; /* The first of the stored codes that were free, in order. */
    const Need *returned_page;
    const Need *free_page;
    List added;
    uint32_t passed; /* How many of `stored`, and then of `added`, were taken or found taken. */
    List freed;      /* Those that came back in this transaction, in any order. */
    bool is_reconciled;
    int64_t wanted; /* Free codes, by the requests that were prefetched in `wanted_round`. */
    uint32_t wanted_round;
} Codes;

static KeySlot *slot_of(Event *event, const char *key)
{
    void **slot = map_slot(&EVENT_PART(event, codes)->by_key, event->arena, key);
    if (!*slot)
        *slot = ARENA_NEW(event->arena, KeySlot);
    return *slot;
}

static Code *code_at(Event *event, int64_t ordinal)
{
    Code **slot =
        (Code **)map_number_slot(&EVENT_PART(event, codes)->by_ordinal, event->arena, ordinal);
    if (!*slot) {
        *slot = ARENA_NEW(event->arena, Code);
        (*slot)->row.ordinal = ordinal;
    }
    return *slot;
}

static Code *receive_code(Event *event, const CodeRow *row)
{
    Code *code = code_at(event, row->ordinal);
    if (code->row.state == CODE_MISSING)
        code->row = *row;
    return code;
}

static void receive_by_ordinal(Context *context, const Need *need, const void *row)
{
    (void)context;
    receive_code(need->event, row);
}

static void receive_by_key(Context *context, const Need *need, const void *row)
{
    (void)context;
    Code *code = receive_code(need->event, row);
    slot_of(need->event, code->row.key)->code = code;
}

static void receive_free(Context *context, const Need *need, const void *row)
{
    list_append(&need->event->codes->stored, &context->arena, receive_code(need->event, row));
}

bool codes_need(Context *context, Event *event, Spelled code)
{
    const char *key = event_key(event, code);
    KeySlot *slot = slot_of(event, key);
    return !slot->code && event->stored->last_code &&
           need_once(context, &slot->need,
                     (Need){NEED_CODE, .event = event, .receive = receive_by_key, .text = key});
}

bool codes_need_each(Context *context, Event *event, List spelled_codes)
{
    bool needs_rows = false;
    EACH (const Spelled, code, spelled_codes)
        needs_rows |= codes_need(context, event, *code);
    return needs_rows;
}

Code *codes_find(Event *event, Spelled code)
{
    return slot_of(event, event_key(event, code))->code;
}

List codes_listed(Event *event, const char *ordinals)
{
    Numbers numbers = numbers_parse(event->arena, ordinals);
    List codes = {0};
    for (uint32_t i = 0; i < numbers.count; i++)
        list_append(&codes, event->arena, code_at(event, numbers.items[i]));
    return codes;
}

/* Codes go out in runs, so one need serves each run. */
bool codes_need_listed(Context *context, Event *event, const char *ordinals)
{
    bool needs_rows = false;
    Need *run = NULL;
    EACH (Code, code, codes_listed(event, ordinals)) {
        int64_t ordinal = code->row.ordinal;
        if (code->row.state != CODE_MISSING || need_is_loaded(code->need))
            continue;
        needs_rows = true;
        if (code->need)
            continue;
        if (run && run->to + 1 == ordinal)
            need_extend(context, run);
        else
            run =
                need_add(context, (Need){NEED_CODES, .event = event, .receive = receive_by_ordinal,
                                         .from = ordinal, .to = ordinal, .limit = 1});
        code->need = run;
    }
    return needs_rows;
}

static bool has_every_returned_code(const Event *event)
{
    return event->codes->stored.count >= event->stored->returned_codes ||
           need_was_last_page(event->codes->returned_page);
}

static bool has_every_free_code(const Event *event)
{
    return has_every_returned_code(event) &&
           (event->stored->codes_used_to >= event->stored->last_code ||
            need_was_last_page(event->codes->free_page));
}

/* The returned codes come first, as all of them lie below the others. */
static Need *need_free(Context *context, Event *event, int64_t count)
{
    Codes *codes = event->codes;
    bool is_returned = !has_every_returned_code(event);
    const Need **page = is_returned ? &codes->returned_page : &codes->free_page;
    const Code *last = list_last(codes->stored);
    int64_t after =
        MAX_OF(last ? last->row.ordinal : 0, is_returned ? 0 : event->stored->codes_used_to);
    need_page(context, page,
              (Need){is_returned ? NEED_RETURNED_CODES : NEED_FREE_CODES, .event = event,
                     .receive = receive_free, .from = after + 1, .to = INT64_MAX, .limit = count});
    return (Need *)*page;
}

void codes_prefetch_free(Context *context, Event *event, int64_t count)
{
    if (!event->row.settings.codes)
        return;
    Codes *codes = EVENT_PART(event, codes);
    codes->wanted = count + (codes->wanted_round == context->round ? codes->wanted : 0);
    codes->wanted_round = context->round;
    int64_t missing = codes->wanted - codes->stored.count;
    if (missing <= 0 || has_every_free_code(event))
        return;
    Need *page = need_free(context, event, missing);
    context->spent.rows += missing - page->limit;
    page->limit = missing;
}

int64_t codes_free_count(const Event *event)
{
    return event->row.settings.capacity - event->row.tally.confirmed - event->row.held_codes;
}

bool codes_have_expired(const Context *context, const Event *event)
{
    return time_has_come(event->row.settings.codes_expire_ms, context->now_ms);
}

bool code_has_expired(const Context *context, const Code *code)
{
    return time_has_come(code->row.expires_ms, context->now_ms);
}

static bool is_in_capacity(int64_t state)
{
    return state != CODE_VOID && state != CODE_EXPIRED;
}

/* After this the caller may change the rest of its row too. */
static void set_state(Context *context, Event *event, Code *code, CodeState state)
{
    int64_t was = code->row.state;
    SAVE(context, *code);
    if (!code->is_changed) {
        code->is_changed = true;
        code->stored = was == CODE_MISSING ? NULL : ARENA_CLONE(event->arena, code->row);
        APPEND(context, event->codes->changed, code);
        context->spent.rows++;
    }
    code->row.state = state;
    if (is_in_capacity(state) != (was != CODE_MISSING && is_in_capacity(was)))
        ADD(context, event->row.settings.capacity, is_in_capacity(state) ? 1 : -1);
    if (state == CODE_HELD || was == CODE_HELD)
        ADD(context, event->row.held_codes, (state == CODE_HELD) - (was == CODE_HELD));
}

static void give(Context *context, Event *event, Code *code, const RegistrationRow *to)
{
    set_state(context, event, code, to->state == STATE_HELD ? CODE_HELD : CODE_ISSUED);
    code->row.registration_seq = to->seq;
    code->row.registration = to->name;
}

static void take_back(Context *context, Event *event, Code *code, CodeFate fate)
{
    if (code->row.state == CODE_MISSING) {
        ADD(context, event->row.settings.capacity, -1);
    } else if (code->row.state != CODE_HELD && fate == CODES_VOIDED) {
        set_state(context, event, code, CODE_VOID);
    } else {
        set_state(context, event, code, code_has_expired(context, code) ? CODE_EXPIRED : CODE_FREE);
        code->row.registration_seq = code->row.redeemed_ms = 0;
        code->row.registration = NULL;
        APPEND(context, event->codes->freed, code);
    }
}

/* The first that is still free of those that were stored or added so, or NULL. */
static Code *first_unused(Context *context, Event *event)
{
    Codes *codes = event->codes;
    for (;;) {
        uint32_t stored_count = codes->stored.count;
        if (codes->passed >= stored_count + (has_every_free_code(event) ? codes->added.count : 0))
            return NULL;
        Code *code = codes->passed < stored_count
                         ? codes->stored.items[codes->passed]
                         : codes->added.items[codes->passed - stored_count];
        if (code->row.state == CODE_FREE)
            return code;
        ADD(context, codes->passed, 1);
    }
}

static int compare_ordinals_falling(const void *a, const void *b)
{
    return COMPARE((*(Code *const *)b)->row.ordinal, (*(Code *const *)a)->row.ordinal);
}

static List still_freed(Context *context, Event *event)
{
    List freed = {0};
    EACH (Code, code, event->codes->freed)
        if (code->row.state == CODE_FREE)
            list_append(&freed, event->arena, code);
    list_sort(&freed, compare_ordinals_falling);
    context->spent.steps += event->codes->freed.count;
    return freed;
}

/* Codes go out in the order in which they were added. */
static Outcome give_next(Context *context, Event *event, const RegistrationRow *to, List *kept)
{
    List freed = still_freed(context, event);
    while (kept->count < to->quantity) {
        Code *code = first_unused(context, event);
        if (!code && !has_every_free_code(event)) {
            need_free(context, event,
                      to->quantity + MAX_OF(event->codes->stored.count, LEAST_PAGE_CODES));
            return NEEDS_ROWS;
        }
        while (freed.count && ((Code *)list_last(freed))->row.state != CODE_FREE)
            freed.count--;
        Code *first_freed = list_last(freed);
        if (!code || (first_freed && first_freed->row.ordinal < code->row.ordinal))
            code = first_freed;
        else if (code->row.ordinal > event->row.codes_used_to)
            SET(context, event->row.codes_used_to, code->row.ordinal);
        REQUIRE(code);
        give(context, event, code, to);
        list_append(kept, event->arena, code);
    }
    return DECIDED;
}

static const char *ordinals_of(Arena *arena, List codes)
{
    Numbers ordinals = {0};
    EACH (const Code, code, codes)
        numbers_append(&ordinals, arena, code->row.ordinal);
    return numbers_text(arena, ordinals);
}

static void take_back_others(Context *context, Event *event, List had, List kept, CodeFate fate)
{
    EACH (Code, code, had)
        code->is_kept = false;
    EACH (Code, code, kept)
        code->is_kept = true;
    EACH (Code, code, had)
        if (!code->is_kept)
            take_back(context, event, code, fate);
}

Outcome codes_fit(Context *context, Event *event, const RegistrationRow *row, RegistrationRow *next,
                  CodeFate fate)
{
    bool is_same = row->state == next->state && row->quantity == next->quantity &&
                   text_equals(row->codes, next->codes);
    if (!event->row.settings.codes || is_same)
        return DECIDED;
    EVENT_PART(event, codes);
    bool needs_old = codes_need_listed(context, event, row->codes);
    if ((next->codes != row->codes && codes_need_listed(context, event, next->codes)) || needs_old)
        return NEEDS_ROWS;

    List had = state_takes_places(row->state) ? codes_listed(event, row->codes) : (List){0};
    List kept = next->state == STATE_CANCELLED ? (List){0} : codes_listed(event, next->codes);
    kept.count = (uint32_t)MIN_OF(kept.count, next->quantity);
    bool has_places = state_takes_places(next->state);
    take_back_others(context, event, had, has_places ? kept : (List){0}, fate);
    EACH (Code, code, kept)
        if (has_places && (code->row.state == CODE_FREE || code->row.state == CODE_HELD))
            give(context, event, code, next);
    if (next->state == STATE_CONFIRMED && kept.count < next->quantity &&
        give_next(context, event, next, &kept) != DECIDED)
        return NEEDS_ROWS;
    next->codes = ordinals_of(event->arena, kept);
    return DECIDED;
}

static void add_one(Context *context, Event *event, const Spelled *text, int64_t expires_ms)
{
    Code *code = code_at(event, ++event->row.last_code);
    code->row.key = event_key(event, *text);
    code->row.spelling = text->spelling;
    code->row.expires_ms = expires_ms;
    set_state(context, event, code, code_has_expired(context, code) ? CODE_EXPIRED : CODE_FREE);
    slot_of(event, code->row.key)->code = code;
    list_append(&event->codes->added, event->arena, code);
}

void codes_add(Context *context, Event *event, const Request *request, Reply *counts)
{
    List texts = request->rare->codes;
    int64_t expires_ms = request->stated & FIELD(EXPIRES_AT) ? request->rare->expires_ms : NONE;
    int64_t first = event->row.last_code + 1;
    int64_t respelled = 0;
    EACH (const Spelled, text, texts) {
        const Code *code = codes_find(event, *text);
        if (code)
            respelled += strcmp(code->row.spelling, text->spelling) != 0;
        else
            add_one(context, event, text, expires_ms);
    }
    int64_t added = event->row.last_code + 1 - first;
    if (added && expires_ms > context->now_ms)
        timers_add(context, event, TABLE_CODE_TIMERS,
                   (TimerRow){expires_ms, first, event->row.last_code},
                   &event->row.next_code_timer_ms);
    reply_add_number(counts, event->arena, "added", added);
    reply_add_number(counts, event->arena, "duplicates", texts.count - added);
    if (respelled)
        reply_add_number(counts, event->arena, "case_duplicates", respelled);
}

void codes_redeem(Context *context, Event *event, Code *code)
{
    set_state(context, event, code, CODE_REDEEMED);
    code->row.redeemed_ms = context->now_ms;
}

void codes_void_free(Context *context, Event *event, Code *code)
{
    REQUIRE(code->row.state == CODE_FREE);
    set_state(context, event, code, CODE_VOID);
}

static void expire_run(Context *context, Event *event, const TimerRow *timer)
{
    int64_t capacity = event->row.settings.capacity;
    for (int64_t ordinal = timer->first; ordinal <= timer->last; ordinal++) {
        Code *code = code_at(event, ordinal);
        if (code->row.state == CODE_FREE)
            set_state(context, event, code, CODE_EXPIRED);
    }
    if (capacity != event->row.settings.capacity)
        changes_add(context, event, CHANGE_CODE);
}

Outcome codes_expire(Context *context, Event *event)
{
    int64_t *next_ms = &event->row.next_code_timer_ms;
    if (!time_has_come(*next_ms, context->now_ms))
        return DECIDED;
    DueTimers *due = EVENT_PART(event, due_codes);
    if (due->is_done)
        return OUT_OF_BUDGET;
    if (timers_need_due(context, event, due, NEED_CODE_TIMERS, *next_ms) ||
        timers_need_rows(context, due,
                         (Need){NEED_CODES, .event = event, .receive = receive_by_ordinal}))
        return NEEDS_ROWS;
    context->cause = (Cause){"expiry"};
    EACH (const TimerRow, timer, due->timers)
        expire_run(context, event, timer);
    timers_finish(context, event, due, TABLE_CODE_TIMERS, next_ms);
    return time_has_come(*next_ms, context->now_ms) ? OUT_OF_BUDGET : DECIDED;
}

/* So that codes which went out by name are read past only once. */
static void skip_used_codes(Event *event)
{
    const Codes *codes = event->codes;
    if (!need_is_loaded(codes->free_page))
        return;
    int64_t used_to = event->stored->last_code;
    EACH (const Code, code, codes->stored) {
        if (code->row.ordinal > event->stored->codes_used_to) {
            used_to = code->row.ordinal - 1;
            break;
        }
    }
    event->row.codes_used_to = MAX_OF(event->row.codes_used_to, used_to);
}

void codes_reconcile(Event *event)
{
    if (!event->row.settings.codes || !event->id)
        return;
    Codes *codes = EVENT_PART(event, codes);
    const EventRow *stored = event->stored;
    skip_used_codes(event);
    if (codes->is_reconciled || event->recount || !has_every_free_code(event))
        return;
    codes->is_reconciled = true;
    int64_t missing = stored->settings.capacity - stored->tally.confirmed - stored->held_codes -
                      codes->stored.count;
    if (missing > 0) {
        event->row.settings.capacity -= missing;
        event->is_served = false;
    }
}

static bool is_returned(const CodeRow *row, const EventRow *event)
{
    return row && row->state == CODE_FREE && row->ordinal <= event->codes_used_to;
}

void codes_write(Context *context, Event *event)
{
    EACH (const Code, code, event->codes ? event->codes->changed : (List){0}) {
        changes_write_row(context, event, TABLE_CODES, &code->row, code->stored);
        bool was = is_returned(code->stored, event->stored);
        bool is = is_returned(&code->row, &event->row);
        if (is == was)
            continue;
        ReturnedCodeRow *returned = ARENA_NEW(event->arena, ReturnedCodeRow);
        returned->ordinal = code->row.ordinal;
        changes_write_row(context, event, TABLE_RETURNED_CODES, is ? returned : NULL,
                          was ? returned : NULL);
        event->row.returned_codes += is - was;
    }
}
