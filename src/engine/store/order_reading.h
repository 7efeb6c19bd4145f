/* Reading the lines of many orders at once and without a lock, to learn their events. It owns all
 * that it has, until order_reading_free(). */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "store/client/task.h"

typedef struct {
    Task task;
    Arena arena;
    List names; /* The caller adds them, in the arena, before the task starts. */
    /* Once it has ended: how many of the first names were read. Large orders leave some for a later
     * reading, but the first is always read. */
    uint32_t read_count;
    Map orders;
    int step;
} OrderReading;

void order_reading_init(OrderReading *reading);
void order_reading_free(OrderReading *reading);

/* The names of the events of an order that was read. There are none if it does not exist. */
List order_reading_events(OrderReading *reading, const char *name);
