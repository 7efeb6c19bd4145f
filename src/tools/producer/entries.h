/* Reading and deleting the entries of a queue's streams and of its rejected list, for the commands.
 * Every call blocks. A stream is named by the end of its key, as in keys.h. */
#pragma once

#include "base/list.h"
#include "producer/producer.h"

#define BEFORE_ALL_ENTRIES "0-0"

typedef struct {
    const char *id; /* NULL in the rejected list. */
    const char *json;
} Entry;

/* A zeroed page is empty. It owns its entries until it is freed or next read into, which may start
 * from the id of one of them. */
typedef struct {
    List entries; /* Of Entry. */
    Arena arena;
} EntryPage;

/* Reads on from the entry `after_id`. If there is none, it waits a moment for one. */
bool entries_read_after(Producer *producer, const char *stream, const char *after_id,
                        EntryPage *page, Problem *problem);

/* Reads backwards from the entry `before_id`, or with NULL from the end. */
bool entries_read_before(Producer *producer, const char *stream, const char *before_id,
                         EntryPage *page, Problem *problem);

bool entries_delete(Producer *producer, const char *stream, const Entry *entry, Problem *problem);

bool entries_read_rejected(Producer *producer, EntryPage *page, Problem *problem);
bool entries_delete_rejected(Producer *producer, const Entry *entry, Problem *problem);

void entries_free(EntryPage *page);
