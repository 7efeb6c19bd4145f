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

/* Returns whether to go on. */
typedef bool (*EntryVisitor)(const Entry *entry, void *context, Problem *problem);

/* Visits a whole stream, newest first. The visitor may delete the entry. */
bool entries_visit(Producer *producer, const char *stream, EntryVisitor visit, void *context,
                   Problem *problem);
bool entries_delete(Producer *producer, const char *stream, const Entry *entry, Problem *problem);

/* The same for the rejected messages in which the user's name appears as a word. */
bool entries_visit_rejected(Producer *producer, const char *folded_user, EntryVisitor visit,
                            void *context, Problem *problem);
bool entries_delete_rejected(Producer *producer, const Entry *entry, Problem *problem);

void entries_free(EntryPage *page);
