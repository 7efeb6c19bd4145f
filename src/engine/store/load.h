/* The SELECTs that answer the rules' needs, in as few statements as will do. */
#pragma once

#include "rules/needs.h"
#include "store/sql/statements.h"

/* Adds statements for the context's needs, if it has any. Their rows are delivered as the
 * statements run. */
void load_needs(Statements *statements, Context *context);
