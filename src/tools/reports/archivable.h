/* What `headcount archive` reads. Every call blocks, and none takes a lock. */
#pragma once

#include "base/list.h"
#include "store/client/query.h"

typedef struct {
    const char *name;
    int64_t id;
    int64_t last_seq;
    bool has_items; /* Codes or seats, whose sales cannot be archived. */
} ArchivableEvent;

/* Which events to list. */
typedef struct {
    const char *only; /* Or NULL for all. */
    const char *after;
    int limit;
} ArchivablePage;

/* Gives ArchivableEvent, by name. The arena owns them. */
bool archivable_list(MYSQL *mysql, ArchivablePage page, Arena *arena, List *events,
                     Problem *problem);

/* The registrations that an `archive` would remove. */
bool archivable_count(MYSQL *mysql, const ArchivableEvent *event, int64_t before_ms,
                      bool takes_sales, int64_t *count, Problem *problem);

/* The progress of all the `archive` requests that are under way. */
typedef struct {
    int64_t removed;
    int64_t mark; /* A number that changes with each of their transactions. */
} ArchiveProgress;

bool archivable_read_progress(MYSQL *mysql, ArchiveProgress *progress, Problem *problem);
