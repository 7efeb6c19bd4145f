/* Getting requests decided, as a careful producer does: after `busy`, silence or a lost connection
 * the same ids are pushed again. Every call blocks.
 *
 * Requests that are asked together are pushed at one instant, and pushed again together and in
 * their order, so they are decided in that order. A Courier owns its requests and their replies
 * until courier_clear(). */
#pragma once

#include <cJSON.h>

#include "queue/producer.h"

#define MAX_ERRANDS 8

typedef struct {
    const char *id;
    Buffer message;
    cJSON *reply;
    bool is_awaited; /* It was pushed, and nothing has come back since. */
} Errand;

typedef struct {
    Producer producer;
    int64_t patience_ms; /* How long it goes on with nothing decided. */
    const char *name;    /* Starts each id, and names the one reply list. */
    const char *reply_key;
    uint64_t made;
    Errand errands[MAX_ERRANDS];
    size_t count;
    bool order_was_lost; /* One was `busy`, yet one behind it was decided. */
    Arena arena;
} Courier;

/* Call courier_close() even after a failure. */
bool courier_open(Courier *courier, const RedisConfig *config, int64_t patience_ms,
                  Problem *problem);
void courier_close(Courier *courier);

/* Starts a request. The caller adds its other fields, each after a comma, and no closing brace. */
Buffer *courier_add(Courier *courier, const char *op, const char *event);

/* Returns true once every errand has a reply other than `busy`. */
bool courier_ask(Courier *courier, Problem *problem);

void courier_clear(Courier *courier);

/* A field of an errand's reply. A missing one is "" or 0. */
const char *errand_text(const Errand *errand, const char *field);
int64_t errand_number(const Errand *errand, const char *field);
