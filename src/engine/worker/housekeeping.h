/* What the holder of the lease does unasked: sweeps for due events and old rows, purges deleted
 * events, carries notices and changes to Redis, and watches the tables' size. */
#pragma once

#include "store/client/server_warnings.h"
#include "store/outbox.h"
#include "store/purge.h"
#include "store/sweep.h"
#include "worker/delivery.h"

/* A Housekeeping points to its own members, so it must not be moved. Each `_ms` member is the time
 * at which a task next runs, and UINT64_MAX while that task is running. */
typedef struct {
    Worker *worker;
    Sweep sweep;
    uint64_t next_sweep_ms;
    Purge purge;
    uint64_t next_purge_ms;
    bool has_rows_to_purge;
    SizeCheck size_check;
    uint64_t next_size_check_ms;
    Outbox outbox;
    Page feed;
    Delivery deliveries[STREAM_COUNT];
} Housekeeping;

void housekeeping_init(Housekeeping *housekeeping, Worker *worker);

/* Call this while the worker is active or finishing. */
void housekeeping_advance(Housekeeping *housekeeping);
bool housekeeping_awaits_redis(const Housekeeping *housekeeping);

/* Call this when the lease has ended, and no task is running. */
void housekeeping_forget(Housekeeping *housekeeping);
