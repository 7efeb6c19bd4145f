/* Wall-clock time as milliseconds since 1970, and the growing pause between retries. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

#define SECOND_MS INT64_C(1000)
#define DAY_SECONDS INT64_C(86400)
#define DAY_MS (DAY_SECONDS * SECOND_MS)

/* This machine's clock, for logs. Decisions use the database's. */
int64_t clock_now_ms(void);

/* From some moment in the past, for measuring how long things take. It never jumps. */
int64_t clock_steady_ms(void);

/* As 2030-06-01T08:00:00.000Z. */
void clock_add_time(Buffer *out, int64_t time_ms);

/* The pause before the next try, after `failures` in a row: from 25 ms, doubling to a second. */
uint64_t clock_backoff_ms(unsigned failures);
