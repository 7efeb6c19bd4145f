/* Committed entries on their way from a table to a Redis stream. Each run of the task deletes the
 * rows that the last run read, if the owner has marked them delivered, and reads the next. A Page
 * owns its entries. */
#pragma once

#include "base/list.h"
#include "store/client/task.h"

typedef struct {
    Task task;
    const char *prefix; /* Borrowed. */
    Arena arena;
    List keys;    /* Of its rows, in the form that their table needs. */
    List entries; /* As JSON, in order for each event. */
    bool is_delivered;
    bool is_full; /* More are known to be waiting. */

    int step;
    int row_count; /* Entries can be large, so rows are measured before they are read. */
    size_t bytes;
} Page;

/* Readies the task for another run. */
void page_rewind(Page *page);

/* Counts a row of that length into the page. Returns false, and does not, if the page is full. */
bool page_measure(Page *page, const char *length);

void page_drop(Page *page);
