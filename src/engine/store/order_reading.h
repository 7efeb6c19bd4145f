/* Reading the lines of many orders at once and without a lock, to learn their events. It owns all
 * that it has, until order_reading_free(). */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "store/client/task.h"

typedef struct {
    Task task;
    Arena arena;
    List orders;
    Map by_name;
    int step;
} OrderReading;

void order_reading_init(OrderReading *reading);
void order_reading_free(OrderReading *reading);

/* Before the task starts. Returns false, and adds nothing, once it has enough to read. */
bool order_reading_add(OrderReading *reading, const char *name);

/* After the task: the event of each of an order's parts, which are none if it does not exist.
 * Events that serve nothing are left out, unless the order has run out and may be split afresh.
 * Returns false if it was not read. Large orders leave some for later, but the first is always
 * read. */
bool order_reading_events(OrderReading *reading, const char *name, List *events);
