/* Random requests of every op, about a few small events, so that they meet each other often. The
 * arena owns them. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "random.h"

#define EVENT_COUNT 3

typedef enum {
    KIND_PLACES,
    KIND_POOL,
    KIND_HALL,
} EventKind;

typedef struct {
    Random random;
    Arena *arena;
    int64_t now_seconds;
    int user_count;
    bool has_endings, has_archives;
    struct {
        EventKind kind;
        int setup_left; /* Requests that it needs before it is worth asking. */
        List registrations;
        int ticket_count; /* How many it has shown. */
    } events[EVENT_COUNT];
    List made;
    Buffer json;
} Requests;

void requests_init(Requests *requests, Arena *arena, uint64_t seed);

/* As JSON. A `ticket` in it is "#", the event's number, a dot, and the index of a ticket that the
 * event has shown. Each world has tickets of its own, which the caller puts in. */
const char *requests_next(Requests *requests, int64_t now_ms);

void requests_free(Requests *requests);
