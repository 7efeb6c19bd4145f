/* The work that no request asks for: finding the events that are due, and pruning one small step
 * of the rows whose time is up. Both go by index, so with nothing to do they read nothing. A sweep
 * also checks the mark, so that an idle daemon notices a restore. */
#pragma once

#include "store/client/task.h"
#include "store/mark.h"

typedef struct {
    Task task;
    /* Gets each due event's name, valid during the call only. */
    void (*on_due)(void *owner, const char *event);
    const char *queue_id;
    const Mark *mark;
    int64_t until_ms;
    MarkCheck check;
    int step;
    unsigned tables_to_prune; /* A bit for each table that has rows to prune. */
    bool found_deleted_event; /* One whose rows are still to be purged. */

    /* If a run finds as many due events as it may take, the next run starts after the last of them.
     * Otherwise events that stay locked, and so stay due, could hide all the others. */
    int due_count;
    int64_t last_due_ms;
    char last_name[4 * 255 + 1];
} Sweep;

/* Borrows the id and the mark, which may change between runs. */
void sweep_init(Sweep *sweep, const char *queue_id, const Mark *mark,
                void (*on_due)(void *owner, const char *event));

/* Readies the task for another run. It passes over events that fell due after `until_ms`. */
void sweep_rewind(Sweep *sweep, int64_t until_ms);

/* Adds an SQL condition: whether a run would find a due event or a row to prune. */
void sweep_add_has_work(Buffer *sql);

/* Whether the last run may have left something to do. */
bool sweep_has_more(const Sweep *sweep);
