#include "rules/kinds/codes/code_rows.h"

#include "base/map.h"
#include "base/numbers.h"

typedef struct {
    Code *code; /* NULL if the pool has none such. */
    const Need *need;
} KeySlot;

typedef struct CodeRows {
    Map by_key;     /* KeySlot. */
    Map by_ordinal; /* Code. */
} CodeRows;

static KeySlot *slot_of(Event *event, const char *key)
{
    void **slot = map_slot(&EVENT_PART(event, code_rows)->by_key, event->arena, key);
    if (!*slot)
        *slot = ARENA_NEW(event->arena, KeySlot);
    return *slot;
}

Code *code_rows_at(Event *event, int64_t ordinal)
{
    Code **slot =
        (Code **)map_number_slot(&EVENT_PART(event, code_rows)->by_ordinal, event->arena, ordinal);
    if (!*slot) {
        *slot = ARENA_NEW(event->arena, Code);
        (*slot)->row.ordinal = ordinal;
    }
    return *slot;
}

Code *code_rows_keep(Event *event, const CodeRow *row)
{
    Code *code = code_rows_at(event, row->ordinal);
    if (code->row.state == CODE_MISSING)
        code->row = *row;
    return code;
}

void code_rows_receive(Context *context, const Need *need, const void *row)
{
    (void)context;
    code_rows_keep(need->event, row);
}

static void receive_by_key(Context *context, const Need *need, const void *row)
{
    (void)context;
    Code *code = code_rows_keep(need->event, row);
    slot_of(need->event, code->row.key)->code = code;
}

bool code_rows_need(Context *context, Event *event, Spelled code)
{
    const char *key = event_key(event, code);
    KeySlot *slot = slot_of(event, key);
    return !slot->code && event->stored->last_code &&
           need_once(context, &slot->need,
                     (Need){NEED_CODE, .event = event, .receive = receive_by_key, .text = key});
}

bool code_rows_need_each(Context *context, Event *event, List spelled_codes)
{
    bool needs_rows = false;
    EACH (const Spelled, code, spelled_codes)
        needs_rows |= code_rows_need(context, event, *code);
    return needs_rows;
}

Code *code_rows_find(Event *event, Spelled code)
{
    return slot_of(event, event_key(event, code))->code;
}

List code_rows_listed(Event *event, const char *ordinals)
{
    Numbers numbers = numbers_parse(event->arena, ordinals);
    List codes = {0};
    for (uint32_t i = 0; i < numbers.count; i++)
        list_append(&codes, event->arena, code_rows_at(event, numbers.items[i]));
    return codes;
}

/* Codes go out in order, so one need serves each range. */
bool code_rows_need_listed(Context *context, Event *event, const char *ordinals)
{
    bool needs_rows = false;
    Need *range = NULL;
    EACH (Code, code, code_rows_listed(event, ordinals)) {
        int64_t ordinal = code->row.ordinal;
        if (code->row.state != CODE_MISSING || need_is_loaded(code->need))
            continue;
        needs_rows = true;
        if (code->need)
            continue;
        if (range && range->to + 1 == ordinal)
            need_extend(context, range);
        else
            range =
                need_add(context, (Need){NEED_CODES, .event = event, .receive = code_rows_receive,
                                         .from = ordinal, .to = ordinal, .limit = 1});
        code->need = range;
    }
    return needs_rows;
}

Code *code_rows_add(Event *event, Spelled text)
{
    Code *code = code_rows_at(event, ++event->row.last_code);
    code->row.key = event_key(event, text);
    code->row.spelling = text.spelling;
    slot_of(event, code->row.key)->code = code;
    return code;
}
