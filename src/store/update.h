/* A cheaper way to write the commonest changes. A plain UPDATE costs the server about half of what
 * an upsert does for each row, but more for each statement, so it pays where many rows change
 * alike: a burst of confirms, a wave of expiries, the next codes of a pool. */
#pragma once

#include "rules/batch.h"
#include "store/sql/statements.h"

/* Clears `changed` on the registrations and codes that it writes. The rest are the caller's. */
void update_alike_rows(Statements *statements, Event *event);
