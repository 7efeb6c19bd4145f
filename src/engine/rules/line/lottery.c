#include "rules/line/lottery.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/sha256.h"
#include "rules/changes.h"
#include "rules/places/recount.h"
#include "rules/places/transition.h"

/* Hashing or ranking an entry costs this much less than moving one. */
#define LIGHT_ROWS_PER_MOVE 5

/* A longer statement could look like a server that has gone silent. */
#define HASHED_PAGE_ROWS 20000

#define SEED_DIGITS 32

typedef struct Lottery {
    const Need *need;
    LotteryRow row;
    const LotteryRow *stored;
    const Need *page;
    List entries;         /* The page's: EntryRow, or while lining up Registration. */
    const char *last_key; /* The name or the sort key at which the page ended. */
    Sha256 hash;
    bool has_worked;
} Lottery;

static void receive_lottery(Context *context, const Need *need, const void *row)
{
    Lottery *lottery = need->event->lottery;
    lottery->stored = arena_clone(&context->arena, row, sizeof(LotteryRow));
    lottery->row = *lottery->stored;
}

bool lottery_need(Context *context, Event *event)
{
    return event->stored->lottery_stage &&
           need_once(
               context, &EVENT_PART(event, lottery)->need,
               (Need){NEED_LOTTERY, .event = event, .receive = receive_lottery, .least_rows = 1});
}

const LotteryRow *lottery_row(const Event *event)
{
    static const LotteryRow NO_ROW = {0};
    return event->lottery ? &event->lottery->row : &NO_ROW;
}

int64_t lottery_due_ms(const Context *context, const Event *event)
{
    const EventRow *row = &event->row;
    bool awaits_seed = row->lottery_stage == LOTTERY_CLOSED && row->settings.draw_manual;
    if (!lottery_is_undrawn(event) || awaits_seed || row->cancelled)
        return NONE;
    return row->lottery_stage ? context->now_ms : row->settings.entries_until_ms;
}

bool lottery_is_hashing(const Context *context, const Event *event)
{
    return event->row.lottery_stage <= LOTTERY_HASHING &&
           time_has_come(lottery_due_ms(context, event), context->now_ms);
}

static const char *why_close_cannot_move(const Context *context, const Event *event, int64_t to_ms)
{
    if (to_ms == event->row.settings.entries_until_ms)
        return NULL;
    if (lottery_has_closed(context, event))
        return "Entries have closed, so entries_until can no longer change.";
    if (event_line_length(event))
        return "A lottery cannot begin while anybody is in line.";
    if (to_ms == NONE && event->row.entered)
        return "There are entries: move entries_until, or cancel them first.";
    return NULL;
}

Result lottery_check_settings(const Context *context, const Event *event,
                              const EventSettings *stated, EventSettings *next)
{
    const char *refusal = why_close_cannot_move(context, event, next->entries_until_ms);
    if (refusal)
        return refuse_invalid(event, "entries_until", refusal);
    next->waitlist |= stated->entries_until_ms != UNSTATED && stated->entries_until_ms != NONE;
    return passed();
}

static void enter_stage(Event *event, LotteryStage stage)
{
    LotteryRow *row = &EVENT_PART(event, lottery)->row;
    event->row.lottery_stage = row->stage = stage;
    row->done_to = "";
}

void lottery_recount(Event *event)
{
    if (event->stored->lottery_stage && recount_mend(event, "closed lotteries", NULL, &(int64_t){1},
                                                     event->lottery->stored != NULL))
        enter_stage(event, lottery_is_undrawn(event) ? LOTTERY_HASHING : LOTTERY_DRAWN);
}

void lottery_draw(Event *event, const char *seed)
{
    REQUIRE(event->lottery->row.stage == LOTTERY_CLOSED);
    event->lottery->row.seed = seed;
    enter_stage(event, LOTTERY_RANKING);
    event->needs_commit = true;
}

/* Events that share a transaction share its entropy, and must not share a seed. */
static void draw_at_random(Context *context, Event *event)
{
    Sha256 hash = sha256_start();
    sha256_add(&hash, (Span){(const char *)context->entropy, sizeof context->entropy});
    sha256_add(&hash, span_of(event->row.name));
    lottery_draw(event, arena_copy(event->arena, sha256_finish(&hash).digits, SEED_DIGITS));
}

static void receive_entry(Context *context, const Need *need, const void *row)
{
    list_append(&need->event->lottery->entries, &context->arena,
                arena_clone(&context->arena, row, sizeof(EntryRow)));
}

static void receive_ranked_entry(Context *context, const Need *need, const void *row)
{
    const RankedEntryRow *entry = row;
    need->event->lottery->last_key = entry->sort_key;
    registrations_receive_into_list(context, need, &entry->registration);
}

static void ask_for_page(Context *context, Event *event, Lottery *lottery)
{
    int64_t moves = context_maintenance_left(context);
    Need need = {NEED_RANKED_ENTRIES,
                 .event = event,
                 .receive = receive_ranked_entry,
                 .owner = &lottery->entries,
                 .text = lottery->row.done_to,
                 .limit = moves};
    if (lottery->row.stage == LOTTERY_RANKING) {
        need.kind = NEED_ENTRIES;
        need.receive = receive_entry;
        need.limit = LIGHT_ROWS_PER_MOVE * moves;
        need.from = strtoll(lottery->row.done_to, NULL, 10) + 1;
        need.to = need.from + need.limit - 1;
    }
    lottery->page = need_add(context, need);
    context_spend(context, (Budget){.maintenance = moves});
}

/* A tab sorts before every character of a name, so the order of names is that of the lines. */
static void hash_entry(Context *context, const Need *need, const void *row)
{
    const EntryRow *entry = row;
    Lottery *lottery = need->event->lottery;
    if (need->row_count == need->limit)
        lottery->last_key = arena_copy_text(&context->arena, entry->name);
    if (entry->priority == NONE)
        return;
    char line[MAX_NAME_BYTES + 32];
    snprintf(line, sizeof line, "%s\t%" PRId64 "\n", entry->name, entry->priority);
    sha256_add(&lottery->hash, span_of(line));
}

static Outcome make_digest(Context *context, Event *event, Lottery *lottery)
{
    if (!lottery->page) {
        enter_stage(event, LOTTERY_HASHING);
        lottery->hash = sha256_start();
        lottery->last_key = "";
        context_spend(context, (Budget){.maintenance = event->row.last_seq / LIGHT_ROWS_PER_MOVE});
    }
    if (!need_was_last_page(lottery->page)) {
        need_page(context, &lottery->page,
                  (Need){NEED_NAMES, .event = event, .receive = hash_entry, .is_light = true,
                         .text = lottery->last_key,
                         .limit = MIN_OF(event->row.last_seq + 1, HASHED_PAGE_ROWS)});
        return NEEDS_ROWS;
    }
    lottery->row.digest = arena_copy_text(event->arena, sha256_finish(&lottery->hash).digits);
    enter_stage(event, LOTTERY_CLOSED);
    if (!event->row.settings.draw_manual)
        draw_at_random(context, event);
    changes_add(context, event, CHANGE_EVENT);
    return DECIDED;
}

static void rank_page(Context *context, Event *event, Lottery *lottery)
{
    EACH (const EntryRow, entry, lottery->entries) {
        Sha256 hash = sha256_start();
        sha256_add(&hash, span_of(lottery->row.seed));
        sha256_add(&hash, span_of("\n"));
        sha256_add(&hash, span_of(entry->name));
        RankRow rank = {arena_format(event->arena, "%04d%s", (int)(MAX_PRIORITY - entry->priority),
                                     sha256_finish(&hash).digits),
                        entry->seq};
        changes_write_row(context, event, TABLE_RANKS, ARENA_CLONE(event->arena, rank), NULL);
    }
    lottery->row.done_to = arena_format(event->arena, "%" PRId64, lottery->page->to);
    if (lottery->page->to >= event->row.last_seq)
        enter_stage(event, LOTTERY_LINING_UP);
}

/* An entry has no items, so moving it needs no rows. */
static void line_up_page(Context *context, Event *event, Lottery *lottery)
{
    EACH (Registration, entry, lottery->entries) {
        if (entry->row.state != STATE_ENTERED)
            continue;
        RegistrationRow next = entry->row;
        next.state = STATE_WAITING;
        registration_take_turn(context, event, &next);
        REQUIRE(transition_apply(context, event, entry, next, 0) == DECIDED);
        journal_keep(&context->journal);
    }
    lottery->row.done_to = lottery->last_key;
    if (need_was_last_page(lottery->page))
        enter_stage(event, LOTTERY_DRAWN);
}

static Outcome advance_stage(Context *context, Event *event, Lottery *lottery)
{
    if (!lottery->page && !context_maintenance_left(context))
        return OUT_OF_BUDGET;
    if (lottery->row.stage <= LOTTERY_HASHING)
        return make_digest(context, event, lottery);
    if (!lottery->page)
        ask_for_page(context, event, lottery);
    if (!lottery->page->is_loaded)
        return NEEDS_ROWS;
    if (lottery->row.stage == LOTTERY_RANKING)
        rank_page(context, event, lottery);
    else
        line_up_page(context, event, lottery);
    return DECIDED;
}

Outcome lottery_advance(Context *context, Event *event)
{
    if (!time_has_come(lottery_due_ms(context, event), context->now_ms))
        return DECIDED;
    Lottery *lottery = EVENT_PART(event, lottery);
    if (lottery->has_worked)
        return NEEDS_COMMIT;
    context->cause = (Cause){"draw"};
    if (lottery->row.stage == LOTTERY_CLOSED) {
        draw_at_random(context, event);
        changes_add(context, event, CHANGE_EVENT);
    } else {
        Outcome outcome = advance_stage(context, event, lottery);
        if (outcome != DECIDED)
            return outcome;
    }
    lottery->has_worked = true;
    return context_settle(context, lottery_due_ms(context, event) == NONE ? DECIDED : NEEDS_COMMIT);
}

void lottery_write(Context *context, Event *event)
{
    /* A close that this transaction could not start on is stored all the same. */
    if (!event->row.lottery_stage && lottery_is_hashing(context, event))
        enter_stage(event, LOTTERY_HASHING);

    const Lottery *lottery = event->lottery;
    if (lottery && lottery->row.stage &&
        (!lottery->stored || memcmp(&lottery->row, lottery->stored, sizeof lottery->row) != 0))
        changes_write_row(context, event, TABLE_LOTTERIES, &lottery->row, lottery->stored);
}
