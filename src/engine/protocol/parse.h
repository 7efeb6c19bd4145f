/* From a message to a request, or to the reason that it is none. Any bytes are safe to pass. */
#pragma once

#include "base/text.h"
#include "rules/reply.h"
#include "rules/request.h"

/* A Parsed points into the arena and into itself, so it must not be moved. */
typedef struct {
    Request request;       /* With a refusal, only `op` and `id` (which may be NULL) count. */
    const char *reply_to;  /* The reply list, or NULL for the one named after the id. */
    const Reply *refusal;  /* Set if the request is `invalid`. */
    const char *rejection; /* Why the message cannot be answered, or NULL. */

    /* Of Span: a well-formed batch's requests, in the message. Otherwise it is empty. For a batch,
     * only the `id` of `request` counts. */
    List batched;
} Parsed;

/* `reply_prefix` is what every reply list's name starts with. */
void request_parse(Parsed *parsed, Arena *arena, Span message, const char *reply_prefix);

/* For one of a batch's requests. It is never rejected, and has no `reply_to`. */
void request_parse_batched(Parsed *parsed, Arena *arena, Span text);
