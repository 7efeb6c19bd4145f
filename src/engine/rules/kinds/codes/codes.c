#include "rules/kinds/codes/codes.h"

#include "base/numbers.h"
#include "base/text.h"
#include "rules/fields.h"
#include "rules/places/timers.h"

typedef struct Codes {
    List changed;
} Codes;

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

/* Saves the whole code in the journal, so the caller may then change the rest of the row too. */
static void set_state(Context *context, Event *event, Code *code, CodeState state)
{
    int64_t was = code->row.state;
    SAVE(context, *code);
    if (!code->is_changed) {
        code->is_changed = true;
        code->stored = was == CODE_MISSING ? NULL : ARENA_CLONE(event->arena, code->row);
        Codes *codes = EVENT_PART(event, codes);
        APPEND(context, codes->changed, code);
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

static void take_back(Context *context, Event *event, Code *code, bool reuses)
{
    if (code->row.state == CODE_MISSING) {
        ADD(context, event->row.settings.capacity, -1);
    } else if (code->row.state != CODE_HELD && !reuses) {
        set_state(context, event, code, CODE_VOID);
    } else {
        set_state(context, event, code, code_has_expired(context, code) ? CODE_EXPIRED : CODE_FREE);
        code->row.registration_seq = code->row.redeemed_ms = 0;
        code->row.registration = NULL;
        free_codes_note_freed(context, event, code);
    }
}

static Outcome give_next(Context *context, Event *event, const RegistrationRow *to, List *kept)
{
    List freed = free_codes_freed(context, event);
    while (kept->count < to->quantity) {
        Code *code = free_codes_next(context, event, &freed, to->quantity);
        if (!code)
            return NEEDS_ROWS;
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

static void take_back_others(Context *context, Event *event, List had, List kept, bool reuses)
{
    EACH (Code, code, had)
        code->is_kept = false;
    EACH (Code, code, kept)
        code->is_kept = true;
    EACH (Code, code, had)
        if (!code->is_kept)
            take_back(context, event, code, reuses);
}

Outcome codes_fit(Context *context, Event *event, const RegistrationRow *row, RegistrationRow *next,
                  bool reuses)
{
    bool is_same = row->state == next->state && row->quantity == next->quantity &&
                   text_equals(row->codes, next->codes);
    if (is_same)
        return DECIDED;
    bool needs_old = code_rows_need_listed(context, event, row->codes);
    if ((next->codes != row->codes && code_rows_need_listed(context, event, next->codes)) ||
        needs_old)
        return NEEDS_ROWS;

    List had = state_takes_places(row->state) ? code_rows_listed(event, row->codes) : (List){0};
    List kept = next->state == STATE_CANCELLED ? (List){0} : code_rows_listed(event, next->codes);
    kept.count = (uint32_t)MIN_OF(kept.count, next->quantity);
    bool has_places = state_takes_places(next->state);
    take_back_others(context, event, had, has_places ? kept : (List){0}, reuses);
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
    Code *code = code_rows_add(event, *text);
    code->row.expires_ms = expires_ms;
    set_state(context, event, code, code_has_expired(context, code) ? CODE_EXPIRED : CODE_FREE);
    free_codes_note_added(event, code);
}

void codes_add(Context *context, Event *event, const Request *request, Reply *counts)
{
    List texts = request->rare->codes;
    int64_t expires_ms = request->stated & FIELD(EXPIRES_AT) ? request->rare->expires_ms : NONE;
    int64_t first = event->row.last_code + 1;
    int64_t respelled = 0;
    EACH (const Spelled, text, texts) {
        const Code *code = code_rows_find(event, *text);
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

void codes_unredeem(Context *context, Event *event, Code *code)
{
    set_state(context, event, code, CODE_ISSUED);
    code->row.redeemed_ms = 0;
}

void codes_void_free(Context *context, Event *event, Code *code)
{
    REQUIRE(code->row.state == CODE_FREE);
    set_state(context, event, code, CODE_VOID);
}

static void expire_range(Context *context, Event *event, const TimerRow *timer)
{
    int64_t capacity = event->row.settings.capacity;
    for (int64_t ordinal = timer->first; ordinal <= timer->last; ordinal++) {
        Code *code = code_rows_at(event, ordinal);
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
    if (timers_need_due(context, event, due, NEED_CODE_TIMERS, *next_ms, context->now_ms) ||
        timers_need_rows(context, due,
                         (Need){NEED_CODES, .event = event, .receive = code_rows_receive}))
        return NEEDS_ROWS;
    context->cause = (Cause){"expiry"};
    EACH (const TimerRow, timer, due->timers)
        expire_range(context, event, timer);
    timers_finish(context, event, due, TABLE_CODE_TIMERS, next_ms);
    return time_has_come(*next_ms, context->now_ms) ? OUT_OF_BUDGET : DECIDED;
}

void codes_write(Context *context, Event *event)
{
    EACH (const Code, code, event->codes ? event->codes->changed : (List){0}) {
        changes_write_row(context, event, TABLE_CODES, &code->row, code->stored);
        free_codes_write(context, event, code);
    }
}
