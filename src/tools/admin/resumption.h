/* Accepting a database that is behind its queue's mark. See store/mark.h. Every call blocks. */
#pragma once

#include <mysql.h>

#include "producer/producer.h"
#include "store/mark.h"

/* Set the first two fields, which are borrowed, and zero the rest. */
typedef struct {
    Producer *producer;
    MYSQL *mysql;

    QueueOverview queue;
    MarkCheck check;
} Resumption;

/* Reads the queue, and compares the database with its mark. The other calls go by what this found.
 */
bool resumption_compare(Resumption *resumption, Problem *problem);

/* Visits the JSON of each change in the feed that the database lacks, newest first, back to the
 * last gap. It cannot tell of an event that was both deleted and made again since. */
bool resumption_find_lost_changes(Resumption *resumption, void (*visit)(void *, const char *json),
                                  void *context, Problem *problem);

/* From then on, this database passes the daemons' check, and no other does. It fails while a daemon
 * holds the lease, and can be repeated after any failure. */
bool resumption_accept(Resumption *resumption, Problem *problem);
