/* Updating rows. A plain UPDATE costs the server about half of what an upsert does for each row,
 * but more for each statement. So it is used where many of an event's rows change in the same
 * columns: a burst of confirms, a wave of expiries, the next codes of a pool. */
#pragma once

#include "store/writer.h"

void update_rows(const Writer *writer, List writes);
