/* Reading what a browser sends. Any bytes are safe to pass, and nothing here does I/O. */
#pragma once

#include "base/endpoint.h"
#include "base/memory.h"
#include "base/problem.h"
#include "reports/browse/reading.h"

#define MAX_BODY_BYTES (256 * KIB)
#define MAX_ARGUMENT_BYTES 1024

/* Whether a Host header names a console that listens at `listener`, on the machine `machine`. Any
 * other name could be one that a hostile site has pointed at this address. */
bool input_is_own_host(const char *header, const Endpoint *listener, const char *machine);

/* Whether `text` can be a name or a search: short UTF-8 with no NUL. */
bool input_is_text(Span text);

/* The member `key` of the JSON object `body`, or NULL unless that passes input_is_text(). The arena
 * owns the result. */
const char *input_read_text(Arena *arena, Span body, const char *key);

/* Fails unless `body` is an object whose members pass input_is_text(). The arena owns the texts. */
bool input_read_question(Question *question, Arena *arena, Span body);

/* The cookie `name` in a Cookie header, or NULL. libmicrohttpd 1.0 cannot do this for us: it stops
 * reading at a cookie that it dislikes, and other sites on the same host may set such ones. */
const char *input_read_cookie(Arena *arena, const char *header, const char *name);

/* A request of the protocol that the console may send. The arena owns the texts. */
typedef struct {
    const char *id; /* The page chooses it, so that a repeat takes effect once. */
    const char *op;
    bool only_reads;
    const char *subject; /* How the log names the request's event or order. */
    Span members;        /* The body after its opening brace. */
} Change;

bool input_read_change(Change *change, Arena *arena, Span body, Problem *problem);

/* Writes the change as a message for the queue. */
void input_write_change(Buffer *message, const Change *change, const char *reply_key,
                        int64_t deadline_ms);
