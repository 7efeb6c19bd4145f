#include "base/clock.h"

#include <stdio.h>
#include <time.h>

#include "base/memory.h"

static int64_t read_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND_MS + now.tv_nsec / 1000000;
}

int64_t clock_now_ms(void)
{
    return read_ms(CLOCK_REALTIME);
}

int64_t clock_steady_ms(void)
{
    return read_ms(CLOCK_MONOTONIC);
}

void clock_add_time(Buffer *out, int64_t time_ms)
{
    int64_t fraction_ms = (time_ms % SECOND_MS + SECOND_MS) % SECOND_MS;
    time_t seconds = (time_ms - fraction_ms) / SECOND_MS;
    struct tm utc;
    REQUIRE(gmtime_r(&seconds, &utc));
    char text[80];
    snprintf(text, sizeof text, "%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", utc.tm_year + 1900,
             utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec, (int)fraction_ms);
    buffer_add(out, text);
}

uint64_t clock_backoff_ms(unsigned failures)
{
    if (!failures)
        return 0;
    return failures > 6 ? SECOND_MS : UINT64_C(25) << (failures - 1);
}
