/* What the holder of the lease does unasked: sweeps for due events and old records, and carries
 * notices from the outbox to Redis. */
#pragma once

#include "store/outbox.h"
#include "store/sweep.h"
#include "worker/context.h"

typedef enum {
    POST_IDLE,
    POST_READING,
    POST_SENDING,
} PostState;

typedef struct {
    WorkerContext *context;
    Sweep sweep;
    uint64_t next_sweep_ms; /* UINT64_MAX while one runs. */
    Outbox outbox;
    PostState post;
    uint64_t next_post_ms;
    bool is_finishing;
} Upkeep;

void upkeep_init(Upkeep *upkeep, WorkerContext *context);

/* Once `is_finishing`, it only strikes off the notices that it has already sent. */
void upkeep_step(Upkeep *upkeep, bool is_finishing);
bool upkeep_awaits_redis(const Upkeep *upkeep);

/* At the end of a term, when no task is running. */
void upkeep_forget(Upkeep *upkeep);
