/* A batch that follows an earlier one, which is decided but has not committed. It starts from the
 * event rows and options that the earlier batches will leave, and takes no lock until they have
 * committed. Until then it may work early, but only on rows that they do not change.
 *
 * All that it does rests on those event rows. So once it has their locks, it goes on only if each
 * is still as it took it to be. Like the rest of the rules, this is pure. */
#pragma once

#include "rules/batch.h"
#include "rules/changes.h"

/* Whether a decided batch leaves its events ready for the next requests, and was of a kind that
 * could have worked early. The next is likely to be alike. */
bool overlap_may_follow(const Batch *earlier);

/* Gives a batch, which has its requests, the events that the earlier batches have. Its others stay
 * absent, to be read without a lock. It borrows `earlier` until the caller clears that member. */
void overlap_follow(Batch *batch, const Batch *earlier);

/* Whether the needs that it has asked for can be loaded early. */
bool overlap_may_load(const Batch *batch);

/* Whether a decided batch can check its ids, and write the early tables, before its locks. */
bool overlap_may_write(const Batch *batch);
bool overlap_is_early_table(TableId table);

/* Whether a locked row is the one that the batch built on. */
bool overlap_is_current(const Event *event, int64_t id, int64_t version);
