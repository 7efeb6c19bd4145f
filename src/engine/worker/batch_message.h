/* Messages with the op `batch`. Their requests are decided as separate jobs, and each message
 * collects their replies until it has all. Nothing of it is stored: after a crash the whole message
 * is claimed again, and the requests that had been committed are replayed. */
#pragma once

#include "protocol/parse.h"

typedef struct BatchMessage BatchMessage;

/* The open batch messages, which this list owns. A zeroed one is empty. */
typedef struct {
    BatchMessage *open;
    size_t held_bytes;
} BatchMessages;

/* Copies what it needs of `parsed`. */
BatchMessage *batch_message_open(BatchMessages *messages, const Parsed *parsed);

/* Copies the reply to the request at `index`, whose `id` may be NULL. Returns whether that was the
 * last. */
bool batch_message_collect(BatchMessages *messages, BatchMessage *message, uint32_t index,
                           const char *id, Status status, Span json);

bool batch_message_has_replies(const BatchMessage *message);

/* Where its reply goes, as in Parsed. */
const char *batch_message_id(const BatchMessage *message);
const char *batch_message_reply_to(const BatchMessage *message);

/* Call this once the message has every reply. */
void batch_message_render(const BatchMessage *message, Buffer *out);

void batch_message_close(BatchMessages *messages, BatchMessage *message);
void batch_messages_clear(BatchMessages *messages);
