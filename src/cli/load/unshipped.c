#include "cli/load/unshipped.h"

#include "base/memory.h"

/* The cell that sets the stock, if its heading leaves room for counting unshipped sales. Else NULL.
 */
static const RecordCell *find_count(const Suspects *suspects, const Record *record)
{
    EACH (const RecordCell, cell, record->cells) {
        bool is_supply =
            strcmp(cell->field, "quantity") == 0 || strcmp(cell->field, "capacity") == 0;
        if (strcmp(cell->field, "on_hand") == 0
                ? !suspects_match(suspects, SUSPECT_FOR_SALE, cell->heading)
                : is_supply && suspects_match(suspects, SUSPECT_ON_SHELF, cell->heading))
            return cell;
    }
    return NULL;
}

static bool shows_unshipped(const Suspects *suspects, const RecordCell *cell,
                            const RecordCell *count)
{
    if (suspects_match(suspects, SUSPECT_UNSHIPPED, cell->heading))
        return strpbrk(cell->value, "123456789");
    return suspects_match(suspects, SUSPECT_FOR_SALE, cell->heading) &&
           strpbrk(cell->value, "0123456789") && strcmp(cell->value, count->value) != 0;
}

static void add_cell(Buffer *out, const RecordCell *cell)
{
    buffer_add_char(out, '"');
    text_add_printable(out, span_of(cell->heading));
    buffer_add(out, "\" is ");
    text_add_printable(out, span_of(cell->value));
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
        buffer_format(out,
                      ", but %s must leave out what is sold and not yet shipped, or that is sold "
                      "again: load the count less what is committed, or load it as on_shelf if you "
                      "send redeem for each shipment\n",
                      count->field);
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
