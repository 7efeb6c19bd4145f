#include "rules/kinds/codes/free_codes.h"

#include "rules/changes.h"

#define LEAST_PAGE_CODES 64

typedef struct FreeCodes {
    List stored; /* The first of the stored codes that were free, in order. */
    const Need *returned_page;
    const Need *free_page;
    List added;
    uint32_t passed; /* How many of `stored`, and then of `added`, were taken or found taken. */
    List freed;      /* Those that came back in this transaction, in any order. */
    bool is_reconciled;
    int64_t wanted; /* Free codes, by the requests that were prefetched in `wanted_round`. */
    uint32_t wanted_round;
} FreeCodes;

static void receive_free(Context *context, const Need *need, const void *row)
{
    list_append(&need->event->free_codes->stored, &context->arena,
                code_rows_keep(need->event, row));
}

static bool has_every_returned_code(const Event *event)
{
    return event->free_codes->stored.count >= event->stored->returned_codes ||
           need_was_last_page(event->free_codes->returned_page);
}

static bool has_every_free_code(const Event *event)
{
    return has_every_returned_code(event) &&
           (event->stored->codes_used_to >= event->stored->last_code ||
            need_was_last_page(event->free_codes->free_page));
}

/* The returned codes come first, because their ordinals are below those of all other free codes. */
static Need *need_free(Context *context, Event *event, int64_t count)
{
    FreeCodes *codes = event->free_codes;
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

void free_codes_prefetch(Context *context, Event *event, int64_t count)
{
    FreeCodes *codes = EVENT_PART(event, free_codes);
    codes->wanted = count + (codes->wanted_round == context->round ? codes->wanted : 0);
    codes->wanted_round = context->round;
    int64_t missing = codes->wanted - codes->stored.count;
    if (missing <= 0 || has_every_free_code(event))
        return;
    need_set_limit(context, need_free(context, event, missing), missing);
}

void free_codes_note_added(Event *event, Code *code)
{
    list_append(&EVENT_PART(event, free_codes)->added, event->arena, code);
}

void free_codes_note_freed(Context *context, Event *event, Code *code)
{
    FreeCodes *codes = EVENT_PART(event, free_codes);
    APPEND(context, codes->freed, code);
}

/* The first code that is still free among the stored free codes and the added ones, or NULL. */
static Code *first_unused(Context *context, Event *event)
{
    FreeCodes *codes = event->free_codes;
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

List free_codes_freed(Context *context, Event *event)
{
    const FreeCodes *codes = EVENT_PART(event, free_codes);
    List freed = {0};
    EACH (Code, code, codes->freed)
        if (code->row.state == CODE_FREE)
            list_append(&freed, event->arena, code);
    list_sort(&freed, compare_ordinals_falling);
    context_spend(context, (Budget){.searching = codes->freed.count});
    return freed;
}

Code *free_codes_next(Context *context, Event *event, List *freed, int64_t quantity)
{
    Code *code = first_unused(context, event);
    if (!code && !has_every_free_code(event)) {
        need_free(context, event,
                  quantity + MAX_OF(event->free_codes->stored.count, LEAST_PAGE_CODES));
        return NULL;
    }
    while (freed->count && ((Code *)list_last(*freed))->row.state != CODE_FREE)
        freed->count--;
    Code *first_freed = list_last(*freed);
    if (!code || (first_freed && first_freed->row.ordinal < code->row.ordinal))
        code = first_freed;
    else if (code->row.ordinal > event->row.codes_used_to)
        SET(context, event->row.codes_used_to, code->row.ordinal);
    REQUIRE(code);
    return code;
}

/* Moves `codes_used_to` past the codes that went out by name, so that no later search reads them.
 */
static void skip_used_codes(Event *event)
{
    const FreeCodes *codes = event->free_codes;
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

void free_codes_reconcile(Event *event)
{
    if (!event->id)
        return;
    FreeCodes *codes = EVENT_PART(event, free_codes);
    const EventRow *stored = event->stored;
    skip_used_codes(event);
    if (codes->is_reconciled || event->recount || !has_every_free_code(event))
        return;
    codes->is_reconciled = true;
    int64_t missing = stored->settings.capacity - stored->tally.confirmed - stored->held_codes -
                      codes->stored.count;
    if (missing > 0) {
        event->row.settings.capacity -= missing;
        event->served_change = NONE; /* Serve the line anew, though the feed has no change. */
    }
}

static bool is_returned(const CodeRow *row, const EventRow *event)
{
    return row && row->state == CODE_FREE && row->ordinal <= event->codes_used_to;
}

void free_codes_write(Context *context, Event *event, const Code *code)
{
    bool was = is_returned(code->stored, event->stored);
    bool is = is_returned(&code->row, &event->row);
    if (is == was)
        return;
    ReturnedCodeRow *returned = ARENA_NEW(event->arena, ReturnedCodeRow);
    returned->ordinal = code->row.ordinal;
    changes_write_row(context, event, TABLE_RETURNED_CODES, is ? returned : NULL,
                      was ? returned : NULL);
    event->row.returned_codes += is - was;
}
