/* The statements that make a decided batch's writes: in bulk for each table, however many requests
 * and events there were. The events' locks guard the rows, except those of carts and orders, which
 * belong to no event, and what a follower writes early (see rules/overlap.h). The context must
 * outlast the statements. Each function may add none. */
#pragma once

#include "rules/batch.h"
#include "store/sql/statements.h"

/* Gives new events a row, and so an id, which all their other rows need. */
void write_new_events(Statements *statements, Batch *batch);

/* A set of tables is a sum of 1 << TableId. Each table is written once. */
#define ALL_TABLES UINT64_MAX
void write_rows(Statements *statements, Context *context, uint64_t tables);

/* The context's changes, as rows of the feed. */
void write_feed(Statements *statements, Context *context);
