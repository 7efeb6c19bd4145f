/* An event's settings, called its terms here to keep them apart from the daemon's settings. One
 * table declares them for the parser, the replies and the SQL. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "rules/limits.h"

#define TERM_COUNT 12

/* In a set_event: the term stays as it is. */
#define UNSTATED (INT64_MIN + 1)

/* In the order of TERMS, which is part of stored fingerprints: add at the end. */
typedef union {
    struct {
        int64_t capacity;
        int64_t max_per_user;
        int64_t opens_ms;
        int64_t closes_ms;
        int64_t codes_expire_ms;
        int64_t hold_seconds;
        int64_t offer_seconds;
        int64_t waitlist;
        int64_t waitlist_fill;
        int64_t codes;
        int64_t case_sensitive;
        int64_t recount;
    };
    int64_t values[TERM_COUNT];
} Terms;

typedef enum {
    TERM_CAPACITY,   /* From 0, or NONE. */
    TERM_USER_LIMIT, /* From 1, or NONE. */
    TERM_TIME,       /* Or NONE. */
    TERM_SECONDS,
    TERM_BOOLEAN,
    TERM_ORDER, /* 0 is strict, 1 is fill. */
} TermKind;

typedef struct {
    const char *name;
    const char *column;
    TermKind kind;
    int64_t initial;
} Term;

extern const Term TERMS[TERM_COUNT];
