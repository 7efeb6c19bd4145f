#include "rules/operations/archiving.h"

#include "base/text.h"
#include "rules/changes.h"
#include "rules/ids/carts.h"
#include "rules/orders/orders.h"
#include "rules/places/options.h"
#include "rules/places/owners.h"
#include "rules/places/user_totals.h"

static void note_sale(Event *event, const RegistrationRow *row)
{
    event->row.tally.archived += row->quantity;
    event->row.archived_redeemed += MIN_OF(row->redeemed, row->quantity);
    EACH (Option, option, options_set(event, row->options)->options)
        option->row.tally.archived += row->quantity;
}

/* Takes one off the count of registrations in the record of the cart that made `row`. The cart's id
 * is the registration's name without its steps' numbers. See registration_is_record(). */
static void count_off_cart(Context *context, Event *event, const RegistrationRow *row)
{
    char *id = arena_copy_text(&context->arena, row->name);
    int64_t parts = row->fingerprint == NONE ? 1 : -row->fingerprint;
    for (char *dot; parts-- && (dot = strrchr(id, '.'));)
        *dot = '\0';
    CartRow lost = {{id}, .registrations = 1};
    changes_write(context,
                  (Write){TABLE_CARTS, WRITE_UPDATE, event, ARENA_CLONE(&context->arena, lost)});
}

static bool need_order(Context *context, Event *event, void *item)
{
    (void)event;
    return orders_need_for_part(context, item);
}

/* This is no transition, since no count follows from it. Nothing may be decided on the rows that
 * were loaded before it, and the user's total is made anew when a limit next asks for it. */
static Outcome remove_registration(Context *context, Event *event, OperationRow *operation,
                                   void *item)
{
    const RegistrationRow *row = item;
    if (need_order(context, event, item))
        return NEEDS_ROWS;
    if (row->state == STATE_CONFIRMED)
        note_sale(event, row);
    if (row->user_key)
        user_totals_forget(event, row->user_key);
    if (row->order)
        orders_find(context, row->order)->row.registrations--;
    else if (!registration_is_record(row))
        count_off_cart(context, event, row);
    changes_write_row(context, event, TABLE_REGISTRATIONS, NULL, row);
    event->needs_commit = true;
    operation->done_to = row->seq;
    operation->done_count++;
    return DECIDED;
}

/* A request of the last 7 days is left to a later `archive`. */
static bool may_forget(const Context *context, const LastingRow *lasting)
{
    return !lasting->is_needed && lasting->decided_ms <= context->now_ms - REMEMBER_MS;
}

static Outcome forget_record(Context *context, Event *event, OperationRow *operation, void *item)
{
    const LastingRow *record = item;
    if (may_forget(context, record))
        changes_write_row(context, event, TABLE_RECORDS, NULL,
                          ARENA_CLONE(&context->arena, (RecordRow){record->id}));
    operation->done_to_key = record->id;
    return DECIDED;
}

/* The cart stays while any registration that it made is left. */
static Outcome stop_keeping_cart(Context *context, Event *event, OperationRow *operation,
                                 void *item)
{
    const LastingRow *cart = item;
    if (may_forget(context, cart))
        changes_write(context, (Write){TABLE_CARTS, WRITE_UPDATE, event,
                                       ARENA_CLONE(&context->arena, (CartRow){{cart->id}})});
    operation->done_to_key = cart->id;
    return DECIDED;
}

static Outcome forget_former_user(Context *context, Event *event, OperationRow *operation,
                                  void *item)
{
    const FormerUserRow *former = item;
    changes_write_row(context, event, TABLE_FORMER_USERS, NULL, former);
    operation->done_to_key = former->user_key;
    return DECIDED;
}

/* The same user may have more rows, so the next page starts with that user. */
static Outcome forget_owner(Context *context, Event *event, OperationRow *operation, void *item)
{
    const NoticeOwnerRow *owner = item;
    owners_forget_later(context, event, owner);
    operation->done_to = owner->user_hash - 1;
    return DECIDED;
}

/* A whole page is one item, so that every transaction leaves the supply's sum as it was. */
static void receive_supply(Context *context, const Need *need, const void *row)
{
    List *items = need->owner;
    if (!items->count)
        list_append(items, &context->arena, ARENA_NEW(&context->arena, List));
    list_append(items->items[0], &context->arena,
                arena_clone(&context->arena, row, sizeof(RestockRow)));
}

/* The sum takes the place of the page's last row, and the next page starts with it. */
static Outcome fold_supply(Context *context, Event *event, OperationRow *operation, void *item)
{
    List rows = *(const List *)item;
    const RestockRow *last = list_last(rows);
    RestockRow *sum = ARENA_CLONE(&context->arena, *last);
    rows.count--;
    EACH (const RestockRow, row, rows) {
        sum->quantity += row->quantity;
        sum->producer = text_equals(sum->producer, row->producer) ? sum->producer : NULL;
        changes_write_row(context, event, TABLE_RESTOCKS, NULL, row);
    }
    if (rows.count)
        changes_write_row(context, event, TABLE_RESTOCKS, sum, last);
    context_spend(context, (Budget){.maintenance = rows.count});
    operation->done_to = last->seq - 1;
    return DECIDED;
}

static void narrow(const OperationRow *operation, Need *page)
{
    page->text = operation->done_to_key ? operation->done_to_key : "";
    page->number = operation->before_ms;
    if (page->kind == NEED_OLD_ENDED && operation->takes_sales)
        page->kind = NEED_OLD_FINISHED;
    if (page->kind == NEED_OLD_SUPPLY)
        page->limit++;
}

/* The requests that have waited get a transaction that asks for their rows all at once. */
static void finish(Event *event, const OperationRow *operation, Reply *reply)
{
    reply_add_number(reply, event->arena, "archived", operation->done_count);
    event->needs_commit = true;
}

static const Stage STAGES[] = {
    {NEED_OLD_ENDED, sizeof(RegistrationRow), .need = need_order, .handle = remove_registration,
     .searches = true},
    {NEED_LASTING_RECORDS, sizeof(LastingRow), .handle = forget_record},
    {NEED_STRAY_FORMER_USERS, sizeof(FormerUserRow), .handle = forget_former_user},
    {NEED_STRAY_OWNERS, sizeof(NoticeOwnerRow), .handle = forget_owner},
    {NEED_OLD_SUPPLY, .receive = receive_supply, .handle = fold_supply},
    {NEED_KEPT_CARTS, sizeof(LastingRow), .handle = stop_keeping_cart},
};

const OperationKind ARCHIVING = {
    "archive", 1, STAGES, COUNT_OF(STAGES), narrow, finish, .skips_prefetching = true,
};
