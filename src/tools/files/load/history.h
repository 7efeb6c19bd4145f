/* The loads of the last 7 days, which Redis keeps so that a mended file doubles nothing.
 *
 * The list KEY_LOADS names them, oldest first. Each load has a string of its HashedRows, written
 * before any is sent, and a list of its outcomes, written after each group. A row without an
 * outcome may have taken effect, so --rest sends it under the id that it had in that load. A load
 * with --rest gets a random name, so that its rows which were refused before have new ids.
 *
 * The caller fills in the first members, which are borrowed, and zeroes the rest. A History owns
 * those until history_free(). Every call blocks. */
#pragma once

#include "files/load/row_id.h"

typedef enum {
    OUTCOME_UNKNOWN = '?',
    OUTCOME_SUCCEEDED = 's',
    OUTCOME_REFUSED = 'r',
    OUTCOME_NOT_SENT = '-',
} RowOutcome;

typedef struct {
    Producer *producer;
    const LoadHash *hash;
    const char *run;
    bool wants_rest;

    const char *name;         /* Of this load. */
    struct EarlierRow *known; /* By number, or NULL: what became of each row in earlier loads. */
    Buffer outcomes;          /* Those that Redis does not have yet. */
    Arena arena;
} History;

/* Compares the load with the earlier ones, and notes it among them unless it is refused. */
bool history_begin(History *history, Problem *problem);

/* The id to send the row under, or NULL if it has succeeded in an earlier load. */
const char *history_id_of(const History *history, Arena *arena, const RowRequest *row);

void history_note(History *history, const RowRequest *row, RowOutcome outcome);
void history_save_outcomes(History *history);
void history_free(History *history);
