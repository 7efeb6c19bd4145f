/* One set of patterns for all inputs, since compiling them would take most of a fuzzer's time. */
#pragma once

#include "files/table/suspect_cells.h"

static inline const Suspects *shared_suspects(void)
{
    static Suspects suspects;
    static bool is_ready;
    if (!is_ready)
        suspects_init(&suspects);
    is_ready = true;
    return &suspects;
}
