#include "rules/operations/erasure.h"

#include "base/text.h"
#include "rules/changes.h"
#include "rules/places/owners.h"
#include "rules/places/transition.h"
#include "rules/places/user_totals.h"

typedef struct {
    NoticeRow row;
    int64_t user_hash; /* Of whoever is being erased. */
    const Need *owner_need;
} Notice;

static void receive_notice(Context *context, const Need *need, const void *row)
{
    Notice notice = {*(const NoticeRow *)row, need->number};
    list_append(need->owner, &context->arena, ARENA_CLONE(&context->arena, notice));
}

/* The need's count of rows says it all. */
static void receive_nothing(Context *context, const Need *need, const void *row)
{
    (void)context, (void)need, (void)row;
}

/* Only the notices that owners.h names as exceptions can show the data of a user they do not name.
 */
static bool need_for_notice(Context *context, Event *event, void *item)
{
    Notice *notice = item;
    return (!notice->row.user || notice->row.data_user_key) &&
           need_once(context, &notice->owner_need,
                     (Need){NEED_NOTICE_OWNER, .event = event, .receive = receive_nothing,
                            .text = notice->row.registration, .number = notice->user_hash});
}

static bool is_erased_user(Event *event, const OperationRow *operation, const char *user)
{
    return user && text_equals(event_key(event, (Spelled){user, text_fold(event->arena, user)}),
                               operation->user_key);
}

static Outcome erase_notice(Context *context, Event *event, OperationRow *operation, void *item)
{
    if (need_for_notice(context, event, item))
        return NEEDS_ROWS;
    const NoticeRow *notice = &((const Notice *)item)->row;
    const Need *owner_need = ((const Notice *)item)->owner_need;
    bool is_theirs = is_erased_user(event, operation, notice->user);
    if (is_theirs || (owner_need && owner_need->row_count) ||
        text_equals(notice->data_user_key, operation->user_key)) {
        NoticeRow *erased = ARENA_CLONE(event->arena, *notice);
        erased->erased = is_theirs ? ERASED_USER_AND_DATA : ERASED_DATA;
        erased->data_user_key = NULL;
        changes_write_row(context, event, TABLE_NOTICES, erased, notice);
    }
    operation->done_to = notice->number;
    return DECIDED;
}

static bool need_for_registration(Context *context, Event *event, void *registration)
{
    return transition_need_for_cancelling(context, event, &((Registration *)registration)->row);
}

static Outcome erase_registration(Context *context, Event *event, OperationRow *operation,
                                  void *item)
{
    Registration *registration = item;
    RegistrationRow next = registration->row;
    next.user_key = next.user_spelling = next.data = next.data_user_key = NULL;
    next.was_erased = true;
    if (operation->cancels != CANCELS_NONE)
        next.wants = NULL;
    if (operation->cancels == CANCELS_ALL && registration_used_places(&next))
        next.quantity = registration_used_places(&next);
    else if (operation->cancels == CANCELS_ALL ||
             (operation->cancels == CANCELS_UNCONFIRMED && next.state != STATE_CONFIRMED))
        next.state = STATE_CANCELLED;
    if (transition_apply(context, event, registration, next, 0) != DECIDED)
        return NEEDS_ROWS;
    operation->done_to = next.seq;
    operation->done_count++;
    return DECIDED;
}

static bool need_for_former_user(Context *context, Event *event, void *item)
{
    const FormerUserRow *former = item;
    return former->gave_data && registrations_need(context, event, former->registration);
}

static Outcome erase_former_user(Context *context, Event *event, OperationRow *operation,
                                 void *item)
{
    const FormerUserRow *former = item;
    if (need_for_former_user(context, event, item))
        return NEEDS_ROWS;
    Registration *registration = registrations_find(event, former->registration);
    if (registration && owners_gave_data(former, &registration->row)) {
        RegistrationRow next = registration->row;
        next.data = next.data_user_key = NULL;
        REQUIRE(transition_apply(context, event, registration, next, 0) == DECIDED);
        operation->done_count++;
    }
    changes_write_row(context, event, TABLE_FORMER_USERS, NULL, former);
    return DECIDED;
}

static Outcome forget_owner(Context *context, Event *event, OperationRow *operation, void *item)
{
    (void)operation;
    owners_forget_later(context, event, item);
    return DECIDED;
}

static void narrow(const OperationRow *operation, Need *page)
{
    page->text = operation->user_key;
    page->number = owners_user_hash(operation->user_key);
}

static void finish(Event *event, const OperationRow *operation, Reply *reply)
{
    reply_add_number(reply, event->arena, "erased", operation->done_count);
    user_totals_forget(event, operation->user_key);
}

static const Stage STAGES[] = {
    {NEED_NOTICES, .receive = receive_notice, need_for_notice, erase_notice},
    {NEED_USER_REGISTRATIONS, .receive = registrations_receive_into_list, need_for_registration,
     erase_registration},
    {NEED_FORMER_USER, sizeof(FormerUserRow), NULL, need_for_former_user, erase_former_user},
    {NEED_OWNED_NOTICES, sizeof(NoticeOwnerRow), .handle = forget_owner},
};

const OperationKind ERASURE = {"erase", 1, STAGES, COUNT_OF(STAGES), narrow, finish};
