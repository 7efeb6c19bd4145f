#include "rules/changes.h"

Change *changes_add(Context *context, Event *event, ChangeType type)
{
    ADD(context, event->row.last_change, 1);
    Change *change = ARENA_NEW(&context->arena, Change);
    *change = (Change){.event = event,
                       .type = type,
                       .number = event->row.last_change,
                       .cause = context->cause.name,
                       .request_id = context->cause.request_id,
                       .available = event_available(event)};
    APPEND(context, context->changes, change);
    return change;
}

void changes_write(Context *context, Write write)
{
    if (!write.event->has_writes)
        SET(context, write.event->has_writes, true);
    APPEND(context, context->writes, ARENA_CLONE(&context->arena, write));
}

void changes_write_row(Context *context, Event *event, TableId table, const void *row,
                       const void *stored)
{
    if (row)
        changes_write(context,
                      (Write){table, stored ? WRITE_UPDATE : WRITE_INSERT, event, row, stored});
    else if (stored)
        changes_write(context, (Write){table, WRITE_DELETE, event, stored});
}

void changes_notify(Context *context, Event *event, const char *type, const Reply *reply,
                    const char *data_user_key)
{
    ADD(context, event->row.last_notice, 1);
    NoticeRow notice = {.number = event->row.last_notice,
                        .data_user_key = data_user_key,
                        .type = type,
                        .reply = reply};
    changes_write_row(context, event, TABLE_NOTICES, ARENA_CLONE(&context->arena, notice), NULL);
}
