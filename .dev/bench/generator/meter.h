/* The processor time that other processes spend while a contender's clock runs. */
#ifndef HEADCOUNT_BENCH_METER_H
#define HEADCOUNT_BENCH_METER_H

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>
#include <time.h>

enum {
    MAX_METERED = 3
};

typedef struct {
    int count;
    clockid_t clocks[MAX_METERED];
    int64_t spent_ns[MAX_METERED];
} Meter;

void meter_add(Meter *meter, pid_t process);
void meter_start(Meter *meter);
void meter_stop(Meter *meter);

/* Prints one line, with the nanoseconds of each process in the order in which they were added. */
void meter_print(const Meter *meter, FILE *output);

#endif
