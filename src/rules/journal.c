#include "rules/journal.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

typedef struct JournalEntry {
    void *field;
    size_t size;
    char before[16];
} JournalEntry;

void journal_save(Journal *journal, void *field, size_t size)
{
    if (journal->count == journal->capacity) {
        journal->capacity = MAX_OF(2 * journal->capacity, (size_t)32);
        journal->entries =
            memory_resize(journal->entries, journal->capacity * sizeof(JournalEntry));
    }
    JournalEntry *entry = &journal->entries[journal->count++];
    REQUIRE(size <= sizeof entry->before);
    entry->field = field;
    entry->size = size;
    memcpy(entry->before, field, size);
}

void journal_keep(Journal *journal)
{
    journal->count = 0;
}

void journal_undo(Journal *journal)
{
    while (journal->count) {
        const JournalEntry *entry = &journal->entries[--journal->count];
        memcpy(entry->field, entry->before, entry->size);
    }
}

void journal_free(Journal *journal)
{
    free(journal->entries);
    *journal = (Journal){0};
}
