#include "worker/worker.h"

void worker_leave_lease(Worker *worker)
{
    life_move(&worker->life, worker->life == LIFE_FINISHING ? LIFE_STOPPING : LIFE_LEAVING);
}

void worker_note_failed_write(Worker *worker)
{
    WriteFailures *failures = &worker->write_failures;
    failures->last_ms = uv_now(worker->loop);
    if (!failures->count++)
        failures->first_ms = failures->last_ms;
}
