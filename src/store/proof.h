/* Proof that a large batch's ids were new. Registrations and request records share their names, and
 * a unique key guards only its own table. Joining the rows just written to the other table costs
 * the server half as much as being asked for each id. */
#pragma once

#include "rules/book.h"
#include "store/script.h"

/* After the book's changes. A name that is in both tables sets `assumed_wrongly`. */
void proof_add_joins(Script *script, Book *book);
