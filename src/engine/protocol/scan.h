/* Reading a message as a JSON object. cJSON alone accepts some things that are not JSON, cuts
 * strings short at \u0000, and gives up on the whole message for one bad string or deep value,
 * which would leave its producer without a reply. So a scan goes first, and hands cJSON a copy
 * in which such faults are marked where they stand. The marks are not UTF-8, so they cannot be
 * mistaken for text. */
#pragma once

#include <cJSON.h>

#include "base/list.h"
#include "base/text.h"

#define MARK_NUL "\xC0\x80"     /* Was \u0000. */
#define MARK_RAW_CONTROL '\xFE' /* Was a control character that JSON wants escaped. */
#define MARK_NOT_UNICODE '\xFF' /* Was half a surrogate pair, or looked like a mark. */

#define MAX_DATA_DEPTH 512
#define MAX_BATCH_REQUESTS 1000

/* Returns a tree for the caller to cJSON_Delete(), or NULL if the message is no JSON object.
 * Values far deeper or more numerous than any valid request has are dropped; `is_cut`, which may be
 * NULL, tells. */
cJSON *scan_object(Span message, bool *is_cut);

typedef struct {
    cJSON *object; /* As from scan_object(). */
    bool is_cut;
    size_t read_bytes; /* Without an object: how far it was JSON. */
    List requests;     /* Span, into the message. It stops at one more than a batch may have. */
} Scanned;

/* The same for a message that may be a batch. An array named `requests` is left empty in the tree,
 * and the text of its items is listed in the arena, so that each can be read as if it came alone.
 */
Scanned scan_message(Span message, Arena *arena);

/* Why a message gave no object, and where, for people. */
const char *scan_describe_mistake(Arena *arena, Span message, size_t read_bytes);
