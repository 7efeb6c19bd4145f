/* Proof that a large batch's ids were new. Registrations and request records share their names, and
 * a unique key guards only its own table. Joining the rows just written to the other table costs
 * the server half as much as being asked for each id. */
#pragma once

#include "rules/batch.h"
#include "store/sql/statements.h"

/* After the batch's changes. A name that is in both tables sets `assumed_wrongly`. */
void proof_add_joins(Statements *statements, Batch *batch);
