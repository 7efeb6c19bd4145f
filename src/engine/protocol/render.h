/* Replies, notices, changes and rejections as JSON. Each call adds one whole object to `out`. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"
#include "rules/changes.h"

/* `id` is NULL if the request had no usable one. Later steps or parts are truncated, so that the
 * reply takes at most MAX_REPLY_BYTES. */
void render_reply(Buffer *out, const char *id, const Reply *reply);

void render_notice(Buffer *out, const NoticeRow *notice, int64_t event_id, int64_t at_ms);
void render_change(Buffer *out, const Change *change, int64_t at_ms);
void render_rejection(Buffer *out, const char *reason, Span message, int64_t at_ms);

/* What a replay will need of this reply. Adds nothing, and returns false, if it needs nothing. */
bool render_outcome(Buffer *out, const Reply *reply);
