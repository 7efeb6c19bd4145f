#include "worker/bookmarks.h"

#include "store/client/session.h"

/* By then the server has ended a session that it hears no more from. */
#define LOCKED_AT_MOST_MS (UINT64_C(3000) * SESSION_IDLE_LIMIT_SECONDS)

void bookmarks_start_epoch(Bookmarks *bookmarks, int64_t epoch)
{
    *bookmarks = (Bookmarks){.mark.epoch = epoch};
}

/* The lowest free slot, so that the mark stays short, or else the one that is free soonest. */
Bookmark bookmarks_take(Bookmarks *bookmarks, uint64_t now_ms)
{
    uint64_t *free_from_ms = bookmarks->free_from_ms;
    int best = 0;
    for (int slot = 1; slot < MARK_SLOTS && free_from_ms[best] > now_ms; slot++)
        if (free_from_ms[slot] < free_from_ms[best])
            best = slot;
    REQUIRE(free_from_ms[best] != UINT64_MAX);
    free_from_ms[best] = UINT64_MAX;
    return (Bookmark){best, ++bookmarks->last_serial};
}

void bookmarks_give_back(Bookmarks *bookmarks, Bookmark bookmark, bool was_committed)
{
    bookmarks->free_from_ms[bookmark.slot] = 0;
    if (was_committed)
        bookmarks->mark.serials[bookmark.slot] = bookmark.serial;
}

void bookmarks_give_back_later(Bookmarks *bookmarks, Bookmark bookmark, uint64_t now_ms)
{
    bookmarks->free_from_ms[bookmark.slot] = now_ms + LOCKED_AT_MOST_MS;
}
