/* A batch that overlaps the one before it, on the store in memory. It goes through the stages that
 * store/transaction.c does, one call for each round trip. */
#pragma once

#include "memory_store.h"

/* Loads or writes what it may while it has no lock. Returns a fault, or NULL. */
const char *follower_work_early(const MemoryStore *store, Batch *batch);

/* Whether its events are as it took them to be. If they are, it has decided afterwards. */
bool follower_lock(const MemoryStore *store, Batch *batch);

/* Whether it has loaded any order. */
bool follower_has_order(const Batch *batch);
