/* The SELECTs that answer the rules' needs, in as few statements as will do. */
#pragma once

#include "rules/needs.h"
#include "store/sql/statements.h"

/* Adds statements for the context's needs of the kinds from `first` up to, but not including,
 * `end`. Their rows are delivered as the statements run. It may add none. */
void load_needs(Statements *statements, Context *context, NeedKind first, NeedKind end);
