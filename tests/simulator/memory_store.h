/* The rules' other provider: the tables as sorted lists in memory. It is stricter than a database,
 * and aborts if an update's idea of the stored row is wrong. Its arena owns every row. */
#pragma once

#include "rules/batch.h"
#include "rules/changes.h"

/* The rows under one event's id, which outlast the event if it is deleted. */
typedef struct {
    int64_t id;
    List tables[TABLE_COUNT]; /* Each in the order of its key. */

    /* For the auditor: the places of the confirmed registrations that were deleted. */
    int64_t removed_sales, removed_redeemed;
} StoredEvent;

/* A zeroed MemoryStore is empty. */
typedef struct {
    Arena arena;
    List events;          /* StoredEvent, by id from 1. */
    StoredEvent no_event; /* Has the tables of orders. */
} MemoryStore;

/* NULL if it has been deleted. */
static inline const EventRow *stored_event_row(const StoredEvent *event)
{
    return list_last(event->tables[TABLE_EVENTS]);
}

/* The row that has the key of `like`, or NULL. */
const void *stored_event_find(const StoredEvent *event, TableId table, const void *like);

/* Loads those of the batch's events that are absent so far, and what it has asked for. */
void memory_store_load_events(const MemoryStore *store, Batch *batch);
void memory_store_answer_needs(const MemoryStore *store, Context *context);

/* Does both, until the batch has decided. */
void memory_store_decide(MemoryStore *store, Batch *batch);

/* Makes a decided batch's writes. If it was wrong to assume new ids, it makes none, and says false.
 */
bool memory_store_commit(MemoryStore *store, Batch *batch);

/* Clears the deleted events' rows away, all but their ids. */
void memory_store_purge(MemoryStore *store);

/* In memory_queries.c. */
void memory_store_answer(const MemoryStore *store, Context *context, Need *need);
