/* Undo for changes in memory. A rule that finds a row missing half way, or an `all` whose later
 * step is refused, takes back all that it did. A zeroed Journal is empty. */
#pragma once

#include "base/buffer.h"

typedef struct {
    Buffer saved; /* For each field: its old bytes, and then where they were. */
} Journal;

/* Call it before changing a field. */
void journal_save(Journal *journal, void *field, size_t size);

/* A place to undo to. It holds until the journal is kept, or undone past it. */
static inline size_t journal_mark(const Journal *journal)
{
    return journal->saved.length;
}

void journal_undo_to(Journal *journal, size_t mark);

/* Both leave the journal empty. */
void journal_keep(Journal *journal);
void journal_undo(Journal *journal);

void journal_free(Journal *journal);
