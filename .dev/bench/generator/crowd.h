/*
 * A crowd of clients that each send a request, wait for its reply and take the next one.
 *
 * One thread serves them all, whatever the contender, so the generator's share of the processor
 * is small and much the same for each. Any failure ends the process.
 */
#ifndef HEADCOUNT_BENCH_CROWD_H
#define HEADCOUNT_BENCH_CROWD_H

#include "meter.h"
#include "script.h"
#include "target.h"

#include <stdbool.h>

typedef struct {
    const Target *target;
    void *connection; /* Owned by the client's kind. */
    Request *request;
    int step; /* How far the request has come; 0 when it is sent. */
} Client;

typedef struct {
    /* Returns the descriptor that replies arrive on. */
    int (*connect)(Client *client);
    void (*send)(Client *client);
    /* Called when the descriptor is readable. True once the request has its reply. */
    bool (*receive)(Client *client);
    void (*close)(Client *client);
    /* Optional. Called for every request before any is sent. */
    void (*prepare)(Request *request, const Target *target);
} ClientKind;

/* Connects every client first, then works through the script. */
void crowd_run(const ClientKind *kind, const Target *target, size_t size, Script *script,
               Meter *meter);

#endif
