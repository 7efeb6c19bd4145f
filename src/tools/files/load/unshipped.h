/* Noticing a stock file whose count includes what is sold but not yet shipped, as the "On hand" of
 * most shop systems does. Taken for what is for sale, such a count sells those items twice.
 * The opposite mistake, what is for sale taken for `on_shelf`, keeps too much off sale.
 *
 * A zeroed Unshipped has noticed nothing, and owns its warning until unshipped_free(). */
#pragma once

#include "files/load/records.h"

typedef struct {
    Buffer warning; /* A line about the first such row. */
} Unshipped;

void unshipped_note(Unshipped *unshipped, const Suspects *suspects, const Record *record);
void unshipped_add_warning(const Unshipped *unshipped, Buffer *warnings);
void unshipped_free(Unshipped *unshipped);
