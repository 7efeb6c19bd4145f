#include "files/row_counts.h"

RowCount *row_counts_find(const RowCounts *rows, const char *name)
{
    EACH (RowCount, known, rows->counts)
        if (strcmp(known->name, name) == 0)
            return known;
    return NULL;
}

void row_counts_add(RowCounts *rows, Arena *arena, const char *name, size_t count)
{
    RowCount *known = row_counts_find(rows, name);
    if (known) {
        known->count += count;
    } else if (count) {
        RowCount added = {arena_copy_text(arena, name), count};
        list_append(&rows->counts, arena, ARENA_CLONE(arena, added));
    }
    rows->total += count;
}

void row_counts_write(const RowCounts *rows, Buffer *out)
{
    EACH (const RowCount, one, rows->counts)
        buffer_format(out, "%s%zu %s", one_index ? ", " : "", one->count, one->name);
}
