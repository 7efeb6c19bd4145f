/* What became of the rows that `load` sent. A zeroed Outcomes is empty, and owns what it keeps
 * until outcomes_free(). */
#pragma once

#include "base/list.h"
#include "producer/client.h"

typedef struct {
    List statuses; /* How often each was met, in the order in which they first were. */
    size_t row_count;
    size_t replayed_count;
    size_t skipped_count; /* The bad rows, which were not sent. */
    int exit_status;
    size_t lines[MAX_PENDING_REQUESTS];      /* Of the group that is being sent. */
    size_t row_counts[MAX_PENDING_REQUESTS]; /* Likewise: how many rows each request joins. */
    Buffer refusals[MAX_PENDING_REQUESTS];   /* Likewise. */
    Arena arena;
} Outcomes;

/* An AnswerVisitor, whose context is an Outcomes. */
bool outcomes_count(const Answer *answer, void *context, Problem *problem);

/* Prints the group's refusals in the file's order, and forgets them. */
bool outcomes_print_refusals(Outcomes *outcomes, Problem *problem);

bool outcomes_print_counts(const Outcomes *outcomes, Problem *problem);
void outcomes_free(Outcomes *outcomes);
