/* Which of a pool's codes goes out next: they go in the order in which they were added. The event's
 * row says how far they are used up, and the few below that mark that are free again are listed
 * apart, so the next costs the same however many went before. The event's arena owns it all. */
#pragma once

#include "rules/kinds/codes/code_rows.h"

typedef struct {
    int64_t ordinal;
} ReturnedCodeRow;

/* Asks for `count` more of the first free codes than the earlier calls of this round did. */
void free_codes_prefetch(Context *context, Event *event, int64_t count);

/* A code that this transaction added to the pool, or took back. */
void free_codes_note_added(Event *event, Code *code);
void free_codes_note_freed(Context *context, Event *event, Code *code);

/* The codes that this transaction took back and that are still free, sorted once for many calls of
 * free_codes_next().
 */
List free_codes_freed(Context *context, Event *event);

/* The next free code, which the caller must take. If it is not loaded, this asks for `quantity`
 * codes and returns NULL. */
Code *free_codes_next(Context *context, Event *event, List *freed, int64_t quantity);

/* Once every free code is loaded, those that were deleted by hand leave the capacity, so that a
 * place that fits always finds its code. */
void free_codes_reconcile(Event *event);

/* Keeps the list of returned codes in step with a code that changed. */
void free_codes_write(Context *context, Event *event, const Code *code);
