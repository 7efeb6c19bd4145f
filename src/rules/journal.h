/* Undo for changes in memory. A move that finds a row missing half way, or an `all` whose later
 * step is refused, takes back all that it did. A zeroed Journal is empty. */
#pragma once

#include <stddef.h>

typedef struct {
    struct JournalEntry *entries;
    size_t count;
    size_t capacity;
} Journal;

/* Call it before changing a field of up to 16 bytes. */
void journal_save(Journal *journal, void *field, size_t size);

/* Both leave the journal empty. */
void journal_keep(Journal *journal);
void journal_undo(Journal *journal);

void journal_free(Journal *journal);
