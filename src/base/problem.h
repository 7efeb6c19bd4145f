/* Why something failed, in words for people. The caller owns a Problem, and the callee fills it. */
#pragma once

#include <stdbool.h>

typedef struct {
    char text[512];
} Problem;

/* Returns false, for `return problem_set(...)`. */
bool problem_set(Problem *problem, const char *format, ...) __attribute__((format(printf, 2, 3)));
