/* Removing what is old. operations/archiving.h does the work. */
#include "rules/changes.h"
#include "rules/operations/operation.h"
#include "rules/ops/op.h"

static Result archive(Context *context, Event *event, const Request *request)
{
    const RareFields *fields = request->rare;
    if (fields->before_ms > context->now_ms - REMEMBER_MS)
        return refuse_invalid(event, "before", "before must be at least 7 days ago.");
    if (fields->takes_sales && (event->row.settings.codes || event->row.settings.seats))
        return refuse_invalid(
            event, "sales", "Sales of codes or seats cannot be archived: they say who has which.");
    Change *change = changes_add(context, event, CHANGE_ARCHIVE);
    change->before_ms = fields->before_ms;
    change->takes_sales = fields->takes_sales;
    SET(context, event->row.archived_before_ms,
        MAX_OF(event->row.archived_before_ms, fields->before_ms));
    operation_begin(
        context, event,
        (OperationRow){.before_ms = fields->before_ms, .takes_sales = fields->takes_sales});
    return say_ok(context, event, request);
}

const OpRules ARCHIVE_OP = {
    "archive",     OP_IS_LONG,        FIELD(BEFORE) | FIELD(SALES),
    FIELD(BEFORE), .decide = archive, .replay = say_ok,
};
