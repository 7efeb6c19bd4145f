/* Where the load goes. The strings are the command line's. */
#ifndef HEADCOUNT_BENCH_TARGET_H
#define HEADCOUNT_BENCH_TARGET_H

typedef struct {
    const char *socket;
    const char *queue;    /* headcount's request list */
    const char *database; /* For SQL, as is the rest. */
    const char *user;
    const char *password;
    const char *warm_up; /* A statement that each connection runs before the clock starts. */
} Target;

#endif
