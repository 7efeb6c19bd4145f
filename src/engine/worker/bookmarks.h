/* The active daemon's mark, and the slots that its transactions write their bookmarks to. See
 * store/mark.h. It does no I/O and reads no clock. */
#pragma once

#include "store/mark.h"

typedef struct {
    Mark mark; /* It has every commit that may have been answered. */
    int64_t last_serial;
    uint64_t free_from_ms[MARK_SLOTS]; /* UINT64_MAX while an open transaction has the slot. */
} Bookmarks;

/* While no transaction is open. */
void bookmarks_start_epoch(Bookmarks *bookmarks, int64_t epoch);

/* For a transaction that starts. It must be given back by one of the other two. */
Bookmark bookmarks_take(Bookmarks *bookmarks, uint64_t now_ms);
void bookmarks_give_back(Bookmarks *bookmarks, Bookmark bookmark, bool was_committed);

/* The transaction's connection failed, so the server may keep the slot's row locked for a while. */
void bookmarks_give_back_later(Bookmarks *bookmarks, Bookmark bookmark, uint64_t now_ms);
