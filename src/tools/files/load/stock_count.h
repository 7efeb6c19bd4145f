/* A row's count of stock: taking --minus off it, and noticing where the other columns show that it
 * is another kind of count than its field. The "On hand" of most shop systems includes what is sold
 * but not yet shipped, and what is damaged. Taken for what is for sale, it sells too much. */
#pragma once

#include "files/table/table.h"

/* Changes the count among the `members` that were made of the record. A stock take's count below 0
 * becomes 0, which sets `was_negative`. */
bool stock_count_read(Table *table, const Record *record, List *members, bool *was_negative,
                      Problem *problem);
