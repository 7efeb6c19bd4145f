#include "rules/journal.h"

typedef struct {
    void *field;
    size_t size;
} Location;

void journal_save(Journal *journal, void *field, size_t size)
{
    Location location = {field, size};
    buffer_add_bytes(&journal->saved, field, size);
    buffer_add_bytes(&journal->saved, (const char *)&location, sizeof location);
}

void journal_keep(Journal *journal)
{
    buffer_clear(&journal->saved);
}

void journal_undo_to(Journal *journal, size_t mark)
{
    Buffer *saved = &journal->saved;
    while (saved->length > mark) {
        Location location;
        memcpy(&location, saved->bytes + saved->length - sizeof location, sizeof location);
        saved->length -= sizeof location + location.size;
        memcpy(location.field, saved->bytes + saved->length, location.size);
    }
}

void journal_undo(Journal *journal)
{
    journal_undo_to(journal, 0);
}

void journal_free(Journal *journal)
{
    buffer_free(&journal->saved);
}
