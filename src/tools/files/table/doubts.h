/* What a file says that may not be what somebody meant. Any doubt refuses the file, unless --as-is
 * says that its cells are meant. Each kind of doubt is shown once, at its first line.
 *
 * A zeroed Doubts has none, and owns what it keeps in its arena. */
#pragma once

#include "base/list.h"
#include "base/problem.h"

typedef struct {
    const char *format; /* It tells one kind from another. */
    const char *text;
    size_t count;
} Doubt;

typedef struct {
    bool are_settled; /* Then none is noted. */
    List kinds;       /* Of Doubt. */
    Arena arena;
} Doubts;

/* The text names the line and the cause, and says what settles the doubt. */
void doubts_note(Doubts *doubts, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints the doubts about the file `name`, and fails if there is any. */
bool doubts_report(const Doubts *doubts, const char *name, Problem *problem);
