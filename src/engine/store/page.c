#include "store/page.h"

#include "store/sql/text.h"

/* Redis takes a page in one call, and does nothing else meanwhile. */
#define PAGE_BYTES (512 * KIB)

void page_rewind(Page *page)
{
    page->step = page->row_count = 0;
    page->bytes = 0;
    page->is_full = false;
}

bool page_measure(Page *page, const char *length)
{
    if (page->bytes >= PAGE_BYTES) {
        page->is_full = true;
        return false;
    }
    page->row_count++;
    page->bytes += (size_t)sql_number(length);
    return true;
}

void page_drop(Page *page)
{
    arena_free(&page->arena);
    page->keys = page->entries = (List){0};
    page->is_delivered = false;
}
