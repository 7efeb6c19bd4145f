#include "files/load/unshipped.h"

#include "base/memory.h"

/* Whether the heading leaves room for a count of another kind than its field's. */
static bool may_be_misread(const Suspects *suspects, const RecordCell *cell)
{
    if (strcmp(cell->field, "on_hand") == 0)
        return !suspects_match(suspects, SUSPECT_FOR_SALE, cell->heading);
    if (strcmp(cell->field, "on_shelf") == 0)
        return suspects_match(suspects, SUSPECT_FOR_SALE, cell->heading);
    return (strcmp(cell->field, "quantity") == 0 || strcmp(cell->field, "capacity") == 0) &&
           suspects_match(suspects, SUSPECT_ON_SHELF, cell->heading);
}

static const RecordCell *find_count(const Suspects *suspects, const Record *record)
{
    EACH (const RecordCell, cell, record->cells)
        if (may_be_misread(suspects, cell))
            return cell;
    return NULL;
}

static bool is_on_shelf(const RecordCell *count)
{
    return strcmp(count->field, "on_shelf") == 0;
}

static bool shows_unshipped(const Suspects *suspects, const RecordCell *cell,
                            const RecordCell *count)
{
    if (suspects_match(suspects, SUSPECT_UNSHIPPED, cell->heading))
        return strpbrk(cell->value, "123456789");
    Suspect other_count = is_on_shelf(count) ? SUSPECT_ON_SHELF : SUSPECT_FOR_SALE;
    return suspects_match(suspects, other_count, cell->heading) &&
           strpbrk(cell->value, "0123456789") && strcmp(cell->value, count->value) != 0;
}

static void add_cell(Buffer *out, const RecordCell *cell)
{
    buffer_add_char(out, '"');
    text_add_printable(out, span_of(cell->heading));
    buffer_add(out, "\" is ");
    text_add_printable(out, span_of(cell->value));
}

static void add_advice(Buffer *out, const RecordCell *count)
{
    if (is_on_shelf(count))
        buffer_add(out,
                   ", but on_shelf must include what is sold and not yet shipped, or too little "
                   "is for sale: load this count as on_hand\n");
    else
        buffer_format(out,
                      ", but %s must leave out what is sold and not yet shipped, or that is sold "
                      "again: load the count less what is committed, or load it as on_shelf if you "
                      "send redeem for each shipment\n",
                      count->field);
}

void unshipped_note(Unshipped *unshipped, const Suspects *suspects, const Record *record)
{
    Buffer *out = &unshipped->warning;
    const RecordCell *count =
        record->dropped.count && !out->length ? find_count(suspects, record) : NULL;
    if (!count)
        return;
    EACH (const RecordCell, cell, record->dropped) {
        if (!shows_unshipped(suspects, cell, count))
            continue;
        buffer_format(out, "line %zu: ", record->line);
        add_cell(out, count);
        buffer_add(out, " and ");
        add_cell(out, cell);
        add_advice(out, count);
        return;
    }
}

void unshipped_add_warning(const Unshipped *unshipped, Buffer *warnings)
{
    if (unshipped->warning.length)
        buffer_add_bytes(warnings, unshipped->warning.bytes, unshipped->warning.length);
}

void unshipped_free(Unshipped *unshipped)
{
    buffer_free(&unshipped->warning);
}
