#include "rules/result.h"

Reply *reply_new(const Event *event, Status status, const char *message)
{
    Reply *reply = ARENA_NEW(event->arena, Reply);
    reply->status = status;
    reply->event = event->row.name;
    reply->message = message;
    return reply;
}

Result refuse(const Event *event, Status status, const char *message)
{
    return decided(reply_new(event, status, message));
}

Result refuse_invalid(const Event *event, const char *field, const char *message)
{
    Result result = refuse(event, STATUS_INVALID, message);
    result.reply->field = field;
    return result;
}
