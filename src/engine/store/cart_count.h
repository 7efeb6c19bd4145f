/* A cart's record lasts as long as any registration that it made, in whatever event. So whoever
 * removes registrations counts them off. */
#pragma once

#include "store/table_writer.h"

typedef struct {
    int64_t event_id;
    const char *event_name;
    const char *rows;  /* SQL from FROM on, which picks the registrations that are about to go. */
    int64_t forget_ms; /* For the carts that then have none left. */
} RemovedRegistrations;

void cart_count_lower(Statements *statements, RemovedRegistrations removed);

/* Each write names a cart that has lost one registration in the write's event, or, if its
 * `registrations` is 0, its keeper. A cart that then has neither is deleted. No event's lock guards
 * its row, so the server does the subtracting. */
void cart_count_write(const TableWriter *writer, List writes);
