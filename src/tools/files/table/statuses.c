#include "files/table/statuses.h"

#include "files/row_counts.h"

#define MAX_SHOWN_VALUES 10

typedef struct {
    const char *heading, *column;
    RowCounts values;
} StatusColumn;

void statuses_count(Statuses *statuses, Table *table, const Record *record, bool of_codes)
{
    statuses->row_count++;
    EACH (const Cell, cell, record->cells) {
        if (cell->meaning != SUSPECT_STATUS && !(of_codes && cell->meaning == SUSPECT_STATE))
            continue;
        void **slot = map_slot(&statuses->by_name, &table->arena, cell->column);
        if (!*slot) {
            StatusColumn added = {cell->heading, cell->column};
            *slot = ARENA_CLONE(&table->arena, added);
            list_append(&statuses->columns, &table->arena, *slot);
        }
        RowCounts *values = &((StatusColumn *)*slot)->values;
        const char *value = header_fold(&table->row_arena, span_of(cell->text));
        bool is_shown = values->counts.count < MAX_SHOWN_VALUES || row_counts_find(values, value);
        row_counts_add(values, &table->arena, is_shown ? value : "others", 1);
    }
}

void statuses_doubt(const Statuses *statuses, Table *table, const char *understood)
{
    Buffer found = {0};
    const char *heading = NULL;
    EACH (StatusColumn, status, statuses->columns) {
        RowCounts *values = &status->values;
        if (values->total < statuses->row_count)
            row_counts_add(values, &table->arena, "empty", statuses->row_count - values->total);
        const RowCount *first = values->counts.items[0];
        if (text_equals(status->column, understood) ||
            columns_find(&table->rules, USE_WHERE, status->column) ||
            (values->counts.count == 1 &&
             !suspects_match(table->suspects, SUSPECT_UNWANTED, first->name)))
            continue;
        buffer_format(&found, "%s\"%s\" has ", heading ? "; " : "", status->heading);
        row_counts_write(values, &found);
        heading = heading ? heading : status->heading;
    }
    if (heading)
        doubts_note(&table->doubts,
                    "line %zu: %.550s: pick the rows to send with --where '%s=VALUE[,VALUE...]'",
                    table->header.start.line, buffer_text(&found), heading);
    buffer_free(&found);
}
