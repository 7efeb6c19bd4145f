/* Each kind of need, read from its description in rules/needs.h. */
#include "memory_store.h"

#include <stdlib.h>

#include "base/text.h"
#include "rules/ids/carts.h"
#include "rules/ids/deletion.h"
#include "rules/ids/requests.h"
#include "rules/kinds/codes/codes.h"
#include "rules/kinds/seats/seats.h"
#include "rules/line/lanes.h"
#include "rules/line/lottery.h"
#include "rules/operations/archiving.h"
#include "rules/orders/orders.h"
#include "rules/places/owners.h"
#include "rules/places/recount.h"
#include "rules/places/timers.h"
#include "rules/places/user_oldest.h"
#include "rules/places/user_state.h"

typedef struct {
    Context *context;
    Need *need;
    const StoredEvent *event;
} Answer;

static void give_if(bool condition, const Answer *answer, const void *row)
{
    Need *need = answer->need;
    bool is_page = need->kind >= NEED_TIMERS && need->kind <= NEED_RANKED_ENTRIES;
    if (condition && (!is_page || need->row_count < need->limit))
        need_deliver(answer->context, need, row);
}

static bool is_in_range(const Answer *answer, int64_t number)
{
    return number >= answer->need->from && number <= answer->need->to;
}

static bool is_text(const Answer *answer, const char *text)
{
    return text_equals(answer->need->text, text);
}

static const RegistrationRow *registration_at(const Answer *answer, int64_t seq)
{
    return stored_event_find(answer->event, TABLE_REGISTRATIONS, &(RegistrationRow){seq});
}

static void give_for_user(const Answer *answer, const RegistrationRow *r)
{
    NeedKind kind = answer->need->kind;
    if (kind == NEED_USER_COUNTS || kind == NEED_USER_SUMS)
        give_if(true, answer,
                &(UserCountRow){r->user_key, r->state, r->options, r->wants, r->quantity, 1});
    else if (kind == NEED_USER_REGISTRATIONS)
        give_if(is_in_range(answer, r->seq), answer, r);
    else
        give_if(state_is_live(r->state) && is_in_range(answer, r->seq), answer,
                &(ListedRow){r->user_key, r->seq, r->name});
}

static bool is_archivable(const Answer *answer, const RegistrationRow *r)
{
    bool takes_sale =
        answer->need->kind == NEED_OLD_FINISHED && r->state == STATE_CONFIRMED && !r->wants;
    return (takes_sale || !state_is_live(r->state)) && r->created_ms < answer->need->number &&
           r->priority == NONE;
}

static bool is_gone(const Answer *answer, const char *name)
{
    EACH (const RegistrationRow, r, answer->event->tables[TABLE_REGISTRATIONS])
        if (strcmp(r->name, name) == 0)
            return false;
    return true;
}

static void give_registration(const Answer *answer, const RegistrationRow *r)
{
    bool is_live_in_range = state_is_live(r->state) && is_in_range(answer, r->seq);
    switch (answer->need->kind) {
    case NEED_REGISTRATION:
        give_if(is_text(answer, r->name), answer, r);
        break;
    case NEED_REGISTRATIONS:
        give_if(is_in_range(answer, r->seq), answer, r);
        break;
    case NEED_DUE_HOLDS:
        give_if(is_live_in_range && r->state == STATE_HELD, answer, r);
        break;
    case NEED_LIVE_REGISTRATIONS:
        give_if(is_live_in_range, answer, r);
        break;
    case NEED_OLD_ENDED:
    case NEED_OLD_FINISHED:
        give_if(is_in_range(answer, r->seq) && is_archivable(answer, r), answer, r);
        break;
    case NEED_ENTRIES:
        give_if(is_in_range(answer, r->seq) && r->priority != NONE, answer,
                &(EntryRow){r->seq, r->name, r->priority});
        break;
    case NEED_COUNTS:
    case NEED_COUNTS_PAGE:
        give_if(is_live_in_range, answer,
                &(CountRow){r->state, r->options, r->wants, r->sits_apart, r->quantity, 1,
                            registration_turn(r), MIN_OF(r->redeemed, r->quantity)});
        break;
    default:
        if (is_text(answer, r->user_key))
            give_for_user(answer, r);
    }
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(RegistrationRow *const *)a)->name, (*(RegistrationRow *const *)b)->name);
}

static void give_names(const Answer *answer)
{
    List rows = {0};
    EACH (const RegistrationRow, r, answer->event->tables[TABLE_REGISTRATIONS])
        list_append(&rows, &answer->context->arena, r);
    list_sort(&rows, compare_names);
    EACH (const RegistrationRow, r, rows)
        give_if(strcmp(r->name, answer->need->text) > 0, answer,
                &(EntryRow){r->seq, r->name, r->priority});
}

static void give_code(const Answer *answer, CodeRow code)
{
    const RegistrationRow *registration = registration_at(answer, code.registration_seq);
    bool is_free = code.state == CODE_FREE;
    code.registration = registration ? registration->name : NULL;
    switch (answer->need->kind) {
    case NEED_CODE:
        give_if(is_text(answer, code.key), answer, &code);
        break;
    case NEED_CODE_COUNTS:
        give_if(
            is_in_range(answer, code.ordinal), answer,
            &(SumsRow){{is_free, code.state == CODE_ISSUED || code.state == CODE_REDEEMED,
                        code.state == CODE_HELD, is_free && code.ordinal <= answer->need->number}});
        break;
    case NEED_RETURNED_CODES:
        is_free &= stored_event_find(answer->event, TABLE_RETURNED_CODES, &code.ordinal) != NULL;
        /* fall through */
    default:
        give_if(is_in_range(answer, code.ordinal) && (is_free || answer->need->kind == NEED_CODES),
                answer, &code);
    }
}

static bool is_stray(const Answer *answer, const NoticeOwnerRow *owner)
{
    return owner->forget_ms == NONE && !answer->event->tables[TABLE_NOTICES].count &&
           is_gone(answer, owner->registration);
}

static void give_for_owner(const Answer *answer, const NoticeOwnerRow *owner)
{
    NeedKind kind = answer->need->kind;
    if (kind == NEED_STRAY_OWNERS) {
        give_if(is_in_range(answer, owner->user_hash) && is_stray(answer, owner), answer, owner);
        return;
    }
    if (owner->user_hash != answer->need->number || owner->forget_ms != NONE)
        return;
    give_if(kind == NEED_OWNED_NOTICES || is_text(answer, owner->registration), answer, owner);
}

static void give_row(const Answer *answer, const void *row)
{
    const WaiterRow *waiter = row;
    const RankRow *rank = row;
    const RestockRow *supply = row;
    const FormerUserRow *former = row;
    switch (answer->need->kind) {
    case NEED_RECORD:
    case NEED_USER_TOTAL:
    case NEED_SEAT:
    case NEED_FORMER_USER:
        give_if(is_text(answer, *(const char *const *)row), answer, row);
        break;
    case NEED_RUNS:
    case NEED_TIMERS:
    case NEED_CODE_TIMERS:
    case NEED_TURNS:
        give_if(is_in_range(answer, *(const int64_t *)row), answer, row);
        break;
    case NEED_OLD_SUPPLY:
        give_if(is_in_range(answer, supply->seq) && supply->created_ms < answer->need->number,
                answer, row);
        break;
    case NEED_STRAY_FORMER_USERS:
        give_if(strcmp(former->user_key, answer->need->text) >= 0 &&
                    is_gone(answer, former->registration),
                answer, row);
        break;
    case NEED_NOTICES:
        give_if(is_in_range(answer, ((const NoticeRow *)row)->number), answer, row);
        break;
    case NEED_LANE_WAITERS:
        give_if(waiter->lane == answer->need->number && is_in_range(answer, waiter->turn), answer,
                registration_at(answer, waiter->registration_seq ? waiter->registration_seq
                                                                 : waiter->turn));
        break;
    case NEED_RANKED_ENTRIES:
        give_if(
            strcmp(rank->sort_key, answer->need->text) > 0, answer,
            &(RankedEntryRow){*registration_at(answer, rank->registration_seq), rank->sort_key});
        break;
    case NEED_WAITER_COUNT:
        give_if(true, answer, &(SumsRow){{1}});
        break;
    default:
        give_if(true, answer, row);
    }
}

static void give_deleted_events(const MemoryStore *store, const Answer *answer)
{
    EACH (const StoredEvent, event, store->events) {
        EACH (const DeletedEventRow, stored, event->tables[TABLE_DELETED_EVENTS]) {
            DeletedEventRow row = *stored;
            row.id = event->id;
            give_if(text_equals(row.name, answer->need->event->row.name), answer, &row);
        }
    }
}

static void give_carts(const MemoryStore *store, const Answer *answer)
{
    EACH (const StoredEvent, event, store->events) {
        const CartRow *stored =
            stored_event_find(event, TABLE_CARTS, &(CartRow){{answer->need->text}});
        CartRow row = stored ? *stored : (CartRow){0};
        row.last_event_id = event->id;
        give_if(stored, answer, &row);
    }
}

/* Any that is not named here reads registrations. */
static const TableId SOURCES[NEED_KIND_COUNT] = {
    [NEED_OPTIONS] = TABLE_OPTIONS,
    [NEED_LANES] = TABLE_LANES,
    [NEED_OPERATION] = TABLE_OPERATIONS,
    [NEED_LOTTERY] = TABLE_LOTTERIES,
    [NEED_SEAT_GAPS] = TABLE_SEAT_GAPS,
    [NEED_RECORD] = TABLE_RECORDS,
    [NEED_USER_TOTAL] = TABLE_USER_TOTALS,
    [NEED_CODE] = TABLE_CODES,
    [NEED_SEAT] = TABLE_SEATS,
    [NEED_CODES] = TABLE_CODES,
    [NEED_RUNS] = TABLE_RUNS,
    [NEED_TIMERS] = TABLE_TIMERS,
    [NEED_CODE_TIMERS] = TABLE_CODE_TIMERS,
    [NEED_TURNS] = TABLE_WAITERS,
    [NEED_LANE_WAITERS] = TABLE_WAITERS,
    [NEED_RETURNED_CODES] = TABLE_CODES,
    [NEED_FREE_CODES] = TABLE_CODES,
    [NEED_FORMER_USER] = TABLE_FORMER_USERS,
    [NEED_NOTICES] = TABLE_NOTICES,
    [NEED_RANKED_ENTRIES] = TABLE_RANKS,
    [NEED_WAITER_COUNT] = TABLE_WAITERS,
    [NEED_CODE_COUNTS] = TABLE_CODES,
    [NEED_ALL_TOTALS] = TABLE_USER_TOTALS,
    [NEED_ALL_RUNS] = TABLE_RUNS,
    [NEED_TAKEN_SEATS] = TABLE_TAKEN_SEATS,
    [NEED_NOTICE_OWNER] = TABLE_NOTICE_OWNERS,
    [NEED_OWNED_NOTICES] = TABLE_NOTICE_OWNERS,
    [NEED_OLD_SUPPLY] = TABLE_RESTOCKS,
    [NEED_STRAY_FORMER_USERS] = TABLE_FORMER_USERS,
    [NEED_STRAY_OWNERS] = TABLE_NOTICE_OWNERS,
};

static void give_from_source(const Answer *answer)
{
    TableId table = SOURCES[answer->need->kind];
    EACH (const void, row, answer->event->tables[table]) {
        if (table == TABLE_REGISTRATIONS)
            give_registration(answer, row);
        else if (table == TABLE_NOTICE_OWNERS)
            give_for_owner(answer, row);
        else if (table == TABLE_CODES)
            give_code(answer, *(const CodeRow *)row);
        else
            give_row(answer, row);
    }
}

static bool is_needed_for(const StoredEvent *event, int64_t seq, const RecordRow *record)
{
    const EventRow *row = stored_event_row(event);
    return seq ? stored_event_find(event, TABLE_REGISTRATIONS, &(RegistrationRow){seq}) != NULL
               : row && row->archived_before_ms <= record->decided_ms;
}

static void give_lasting_records(const Answer *answer)
{
    EACH (const RecordRow, record, answer->event->tables[TABLE_RECORDS])
        give_if(record->forget_ms == NONE && strcmp(record->id, answer->need->text) > 0, answer,
                &(LastingRow){record->id, record->decided_ms,
                              is_needed_for(answer->event, record->registration_seq, record)});
}

static bool is_cart_needed(const MemoryStore *store, const CartRow *cart)
{
    bool is_needed = false;
    for (char *at = (char *)cart->kept_for_json; at[1];) {
        int64_t event_id = strtoll(at + strlen(",["), &at, 10);
        int64_t seq = strtoll(at + strlen(","), &at, 10);
        is_needed |= is_needed_for(store->events.items[event_id - 1], seq, &cart->record);
        at += strlen("]");
    }
    return is_needed;
}

static int compare_carts(const void *a, const void *b)
{
    return strcmp((*(CartRow *const *)a)->record.id, (*(CartRow *const *)b)->record.id);
}

static void give_kept_carts(const MemoryStore *store, const Answer *answer)
{
    List carts = {0};
    EACH (const StoredEvent, event, store->events)
        EACH (const CartRow, cart, event->tables[TABLE_CARTS])
            if (cart->keeper_event_id == answer->event->id)
                list_append(&carts, &answer->context->arena, cart);
    list_sort(&carts, compare_carts);
    EACH (const CartRow, cart, carts)
        give_if(
            strcmp(cart->record.id, answer->need->text) > 0, answer,
            &(LastingRow){cart->record.id, cart->record.decided_ms, is_cart_needed(store, cart)});
}

static void give_of_order(const MemoryStore *store, const Answer *answer)
{
    const Need *need = answer->need;
    const void *row =
        need->kind == NEED_ORDER
            ? stored_event_find(&store->no_event, TABLE_ORDERS, &(OrderRow){need->text})
            : stored_event_find(&store->no_event, TABLE_ORDER_RECORDS,
                                &(OrderRecordRow){{need->text}, need->event->row.name});
    give_if(row, answer, row);
}

void memory_store_answer(const MemoryStore *store, Context *context, Need *need)
{
    Answer answer = {context, need};
    if (need->kind == NEED_DELETED_EVENTS || need->kind == NEED_CART) {
        (need->kind == NEED_CART ? give_carts : give_deleted_events)(store, &answer);
        return;
    }
    if (need->kind == NEED_ORDER || need->kind == NEED_ORDER_RECORD) {
        give_of_order(store, &answer);
        return;
    }
    REQUIRE(need->event->id);
    answer.event = store->events.items[need->event->id - 1];
    /* Nobody deletes rows by hand. */
    if (need->kind == NEED_STRAY_SEATS)
        return;
    if (need->kind == NEED_LASTING_RECORDS)
        give_lasting_records(&answer);
    else if (need->kind == NEED_KEPT_CARTS)
        give_kept_carts(store, &answer);
    else if (need->kind == NEED_NAMES)
        give_names(&answer);
    else
        give_from_source(&answer);
}
