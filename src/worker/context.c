#include "worker/context.h"

void context_leave_lease(WorkerContext *context)
{
    life_move(&context->life, context->life == LIFE_FINISHING ? LIFE_STOPPING : LIFE_LEAVING);
}

void context_note_failed_write(WorkerContext *context)
{
    WriteFailures *failures = &context->write_failures;
    failures->last_ms = uv_now(context->loop);
    if (!failures->count++)
        failures->first_ms = failures->last_ms;
}
