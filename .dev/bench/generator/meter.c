#include "meter.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>

void meter_add(Meter *meter, pid_t process)
{
    if (meter->count == MAX_METERED)
        errx(EXIT_FAILURE, "cannot meter more than %d processes", MAX_METERED);
    if (clock_getcpuclockid(process, &meter->clocks[meter->count++]) != 0)
        errx(EXIT_FAILURE, "there is no process %d to meter", process);
}

static int64_t read_ns(clockid_t clock)
{
    struct timespec spent;
    if (clock_gettime(clock, &spent) != 0)
        err(EXIT_FAILURE, "cannot read the processor time of a metered process");
    return (int64_t)spent.tv_sec * 1000000000 + spent.tv_nsec;
}

void meter_start(Meter *meter)
{
    for (int i = 0; i < meter->count; i++)
        meter->spent_ns[i] -= read_ns(meter->clocks[i]);
}

void meter_stop(Meter *meter)
{
    for (int i = 0; i < meter->count; i++)
        meter->spent_ns[i] += read_ns(meter->clocks[i]);
}

void meter_print(const Meter *meter, FILE *output)
{
    for (int i = 0; i < meter->count; i++)
        fprintf(output, "%" PRId64 " ", meter->spent_ns[i]);
    fputc('\n', output);
}
