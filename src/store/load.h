/* The SELECTs that bring what a batch's events want. Every one names its index, because a plan that
 * is cheap on today's statistics may be a scan on tomorrow's rows. */
#pragma once

#include "rules/batch.h"
#include "store/sql/statements.h"

/* Adds statements whose rows go into the batch when the statements runs. It may add none. */
void load_wants(Statements *statements, Batch *batch);
