/*
 * The requests to send, and what became of each.
 *
 * The whole script is read before any clock starts and printed after the last one stops, so that
 * neither costs the contender anything. A script owns its requests, their fields and their replies.
 */
#ifndef HEADCOUNT_BENCH_SCRIPT_H
#define HEADCOUNT_BENCH_SCRIPT_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum {
    MAX_FIELDS = 10,
    PATIENCE_S = 60, /* A contender that is silent for this long has failed. */
};

typedef struct {
    char *line;
    const char *fields[MAX_FIELDS]; /* Point into line. */
    int field_count;
    char *wire; /* For Redis: its commands, as they are sent. */
    size_t wire_bytes;
    int64_t sent_ns;
    int64_t answered_ns; /* 0 if nobody watched its reply arrive. */
    char *reply;
} Request;

typedef struct {
    Request *requests;
    size_t count;
} Script;

/* Reads one request a line, with tabs between its fields. */
Script script_read(FILE *input);

/* Prints one line a request: sent_ns, answered_ns and the reply, with tabs between them. */
void script_print(const Script *script, FILE *output);

void script_free(Script *script);

/* Keeps a copy of the reply. */
void request_set_reply(Request *request, const char *reply);

int64_t monotonic_ns(void);

/* Returns what an allocator gave, or exits if that is NULL. */
void *allocated(void *memory);

#endif
