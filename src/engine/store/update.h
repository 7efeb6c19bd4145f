/* Updating rows. A plain UPDATE costs the server less than an upsert does for each row, but more
 * for each statement. So it is used where many rows change alike, as in a burst of confirms, or
 * many of one event's change in the same columns, as the next codes of a pool do. */
#pragma once

#include "store/table_writer.h"

void update_rows(const TableWriter *writer, List writes);
