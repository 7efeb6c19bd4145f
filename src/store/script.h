/* Statements that go to the server together, each with a handler for its rows; and tasks, which are
 * one script after another. Neither does any I/O, so the same task runs on the daemon's
 * non-blocking connections and on a command's blocking one. */
#pragma once

#include <mysql.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "base/text.h"
#include "store/arrays.h"
#include "store/failure.h"

/* Where a statement of many rows ends. Well under the smallest max_allowed_packet in common use,
 * 4 MiB. */
#define STATEMENT_BYTES (512 * KIB)

/* The row is valid during the call only. */
typedef void RowHandler(void *context, char **row);

/* A zeroed Script is empty. */
typedef struct {
    Buffer sql; /* Add a statement's text here, then end it. */
    struct Statement *statements;
    size_t count;
    size_t capacity;
    size_t sent;
    size_t answered;
    /* How its server is to be spoken to. Clearing the script keeps these. */
    bool one_per_packet; /* Galera needs it: see Session. */
    bool takes_arrays;
} Script;

/* `on_row` is NULL for a statement that gives no rows. */
void script_end_statement(Script *script, RowHandler *on_row, void *context);
void script_add(Script *script, const char *statement);

/* For a statement with placeholders, if the script takes arrays. It borrows them. */
void script_end_with_arrays(Script *script, const Arrays *arrays);

/* The next statements, as many as go into one packet. Empty once all are sent. */
Span script_next_packet(Script *script);

/* Those of that packet, which is then one statement to prepare; or NULL. */
const Arrays *script_sent_arrays(const Script *script);

/* Takes the next statement's result, which is NULL if it has none, and frees it. */
void script_take_result(Script *script, MYSQL_RES *result);

void script_clear(Script *script);
void script_free(Script *script);

/* Statements of many rows or keys, cut to a size that every server takes. Set all but `items`. */
typedef struct {
    Script *script;
    const char *head;
    const char *tail; /* Or NULL. */
    RowHandler *on_row;
    void *context;
    size_t items;
} Bulk;

/* Returns the buffer for the caller to add one item to. */
Buffer *bulk_next(Bulk *bulk);
void bulk_end(Bulk *bulk);

typedef struct Task Task;
struct Task {
    /* Fills the empty script with the next statements, or leaves it empty to end the task. */
    void (*next)(Task *task, Script *script);
    /* Only in the daemon. `failure` is NULL on success; otherwise the task was rolled back, unless
     * the answer to its COMMIT was lost. It may free the task. */
    void (*done)(Task *task, const Failure *failure);
    void *owner;
    /* Only in the daemon, and optional: work to do while the server is busy with each script. */
    void (*meanwhile)(Task *task);
};

/* Blocks until the task has ended. Rolls back if it fails. */
bool task_run_blocking(Task *task, MYSQL *mysql, Failure *failure);
