/* Notices on their way out. Each run of the task deletes the page that the last run read, if the
 * owner has marked it delivered, and reads the next. The Outbox owns its page. */
#pragma once

#include "base/list.h"
#include "store/client/task.h"

typedef struct {
    Task task;
    const char *prefix; /* Borrowed. */
    Arena arena;
    List keys;
    List notices; /* The page, as JSON, in order for each event. */
    bool is_delivered;
    int step;
    size_t page_bytes;
    int page_rows;
} Outbox;

void outbox_init(Outbox *outbox, const char *prefix);

/* Readies the task for another run. */
void outbox_rewind(Outbox *outbox);
void outbox_drop_page(Outbox *outbox);
