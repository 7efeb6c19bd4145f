#include "rules/reply.h"

const char *status_name(Status status)
{
    static const char *const NAMES[STATUS_COUNT] = {
        [STATUS_OK] = "ok",
        [STATUS_CONFIRMED] = "confirmed",
        [STATUS_HELD] = "held",
        [STATUS_WAITING] = "waiting",
        [STATUS_CANCELLED] = "cancelled",
        [STATUS_EXPIRED] = "expired",
        [STATUS_ENTERED] = "entered",
        [STATUS_FREE] = "free",
        [STATUS_ISSUED] = "issued",
        [STATUS_REDEEMED] = "redeemed",
        [STATUS_VOID] = "void",
        [STATUS_PASSED_ON] = "passed_on",
        [STATUS_POSSIBLE] = "possible",
        [STATUS_ALREADY_REDEEMED] = "already_redeemed",
        [STATUS_INVALID] = "invalid",
        [STATUS_UNKNOWN_EVENT] = "unknown_event",
        [STATUS_ID_CONFLICT] = "id_conflict",
        [STATUS_TOO_LATE] = "too_late",
        [STATUS_UNKNOWN_REGISTRATION] = "unknown_registration",
        [STATUS_UNKNOWN_CODE] = "unknown_code",
        [STATUS_UNKNOWN_ORDER] = "unknown_order",
        [STATUS_WRONG_STATE] = "wrong_state",
        [STATUS_TOO_MANY] = "too_many",
        [STATUS_NOT_OPEN] = "not_open",
        [STATUS_CLOSED] = "closed",
        [STATUS_USER_LIMIT] = "user_limit",
        [STATUS_CODE_TAKEN] = "code_taken",
        [STATUS_IN_USE] = "in_use",
        [STATUS_SEAT_TAKEN] = "seat_taken",
        [STATUS_LEAVES_LONE_SEAT] = "leaves_lone_seat",
        [STATUS_FULL] = "full",
        [STATUS_BUSY] = "busy",
        [STATUS_ERROR] = "error",
    };
    return NAMES[status];
}

int64_t tally_available(Tally tally, int64_t capacity)
{
    return capacity == NONE ? NONE : MAX_OF(capacity - tally.confirmed - tally.held, 0);
}

ReplyNumber *reply_add_number(Reply *reply, Arena *arena, const char *name, int64_t value)
{
    ReplyNumber **last = &reply->numbers;
    while (*last)
        last = &(*last)->next;
    *last = ARENA_NEW(arena, ReplyNumber);
    **last = (ReplyNumber){name, value};
    return *last;
}
