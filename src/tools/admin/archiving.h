/* Sending the op `archive` for one event or for all, and printing what it removed. It blocks. */
#pragma once

#include "base/config.h"
#include "base/problem.h"

typedef struct {
    const char *only_event; /* Or NULL. */
    int64_t before_ms;
    bool takes_sales;
    bool is_dry_run;
    int64_t patience_ms;
} ArchiveOptions;

bool archiving_run(const Config *config, const ArchiveOptions *options, Problem *problem);
