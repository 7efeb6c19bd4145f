#include "rules/book.h"

#include "rules/decide.h"
#include "rules/expiry.h"
#include "rules/ids.h"
#include "rules/plan.h"
#include "rules/pool.h"
#include "rules/recount.h"
#include "rules/waitlist.h"

void book_init(Book *book, const char *queue)
{
    *book = (Book){.queue = queue, .chores_left = BATCH_CHORES};
}

void book_free(Book *book)
{
    arena_free(&book->arena);
    journal_free(&book->journal);
    buffer_free(&book->scratch);
}

Event *book_event(Book *book, const char *name)
{
    Event **slot = (Event **)map_slot(&book->events_by_name, &book->arena, name);
    if (!*slot) {
        Event *event = *slot = ARENA_NEW(&book->arena, Event);
        event->book = book;
        event->name = name;
        event->counts.next_timer_ms = event->counts.due_ms = event->expiry.later_ms = NONE;
        list_append(&book->events, &book->arena, event);
    }
    return *slot;
}

Entry *book_add(Book *book, const Request *request)
{
    Entry *entry = ARENA_NEW(&book->arena, Entry);
    entry->request = request;
    entry->events = ARENA_ARRAY(&book->arena, Event *, request->parts.count);
    EACH (const Request, part, request->parts)
        entry->events[part_index] = book_event(book, part->event);
    list_append(&book->entries, &book->arena, entry);
    return entry;
}

bool book_is_full(const Book *book)
{
    return book->made_progress &&
           (book->reply_bytes > BATCH_REPLY_BYTES || book->lanes_walked > BATCH_LANES_WALKED);
}

/* The order is always: expire all that is due, promote, and only then decide. */
static bool catch_up(Event *event)
{
    if (event->presence != EVENT_PRESENT)
        return event->presence == EVENT_ABSENT;
    if (event->postponed)
        return false;
    recount_apply(event);
    if (event->book->only_recounts)
        return false;
    pool_reconcile(event);
    return expiry_run(event) && waitlist_serve(event);
}

/* A request that has to wait holds back the later ones on every event that it names. */
static void try_entry(Book *book, Entry *entry)
{
    uint32_t event_count = entry->request->parts.count;
    bool can_go = !book_is_full(book);
    for (uint32_t i = 0; i < event_count; i++)
        can_go &= !entry->events[i]->stalled;
    if (can_go)
        entry->reply = decide(entry);
    book->made_progress |= entry->reply != NULL;
    for (uint32_t i = 0; i < event_count; i++)
        entry->events[i]->stalled = !entry->reply || !waitlist_serve(entry->events[i]);
}

static void close_event(Event *event)
{
    if (event->presence != EVENT_PRESENT || event->postponed)
        return;
    expiry_set_timers(event);
    event->counts.due_ms =
        event_is_unfinished(event) ? event->book->now_ms : event->counts.next_timer_ms;
    ids_want_proof(event);
}

bool book_advance(Book *book)
{
    book->round++;
    book->wants_rows = false;
    EACH (Event, event, book->events)
        event->wants = (Wants){0};

    if (!book->is_planned) {
        plan_loads(book);
        if (book->wants_rows)
            return false;
        book->is_planned = true;
    }

    EACH (Event, event, book->events)
        event->stalled = !catch_up(event);
    EACH (Entry, entry, book->entries)
        if (!entry->reply)
            try_entry(book, entry);
    if (book->wants_rows)
        return false;

    EACH (Event, event, book->events)
        close_event(event);
    return true;
}
