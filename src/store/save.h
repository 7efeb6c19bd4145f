/* The statements that write a finished batch's changes: in bulk for each kind of row, however many
 * requests and events there were. Only rows under the events' locks are touched. */
#pragma once

#include "rules/batch.h"
#include "store/sql/statements.h"

/* Gives new events a row, and so an id, which all their other rows need. It may add nothing. */
void save_new_events(Statements *statements, Batch *batch);

/* It may add nothing. */
void save_changes(Statements *statements, Batch *batch);
