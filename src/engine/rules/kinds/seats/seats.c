#include "rules/kinds/seats/seats.h"

#include "base/map.h"
#include "base/text.h"
#include "rules/changes.h"

typedef struct {
    const SeatRow *seat;
    const SeatRow *stored;
    const Need *need;
    bool is_changed;
} NameSlot;

/* A registration_seq of 0 is nobody. */
typedef struct {
    TakenSeatRow row;
    TakenSeatRow stored;
} Holder;

typedef struct Seats {
    Map by_name;        /* NameSlot. */
    List changed_names; /* NameSlot. */
    Map holders_by_seat;
    List holders;
} Seats;

static NameSlot *slot_of(Event *event, const char *name)
{
    void **slot = map_slot(&EVENT_PART(event, seats)->by_name, event->arena, name);
    if (!*slot)
        *slot = ARENA_NEW(event->arena, NameSlot);
    return *slot;
}

static void receive_seat(Context *context, const Need *need, const void *row)
{
    const SeatRow *seat = arena_clone(&context->arena, row, sizeof *seat);
    NameSlot *slot = slot_of(need->event, seat->name);
    slot->seat = slot->stored = seat;
}

bool seats_need_names(Context *context, Event *event, List names)
{
    bool needs_rows = false;
    EACH (const char, name, event->stored->seat_count ? names : (List){0}) {
        NameSlot *slot = slot_of(event, name);
        needs_rows |= !slot->seat && need_once(context, &slot->need,
                                               (Need){NEED_SEAT, .event = event,
                                                      .receive = receive_seat, .text = name});
    }
    return needs_rows;
}

int64_t seats_find(Event *event, const char *name)
{
    const SeatRow *seat = slot_of(event, name)->seat;
    return seat ? seat->number : NONE;
}

bool seats_need_named(Context *context, Event *event, List names, Numbers *seats,
                      const char **unknown)
{
    *seats = (Numbers){0};
    *unknown = NULL;
    if (seats_need_names(context, event, names))
        return true;
    EACH (const char, name, names) {
        int64_t seat = seats_find(event, name);
        if (seat != NONE)
            numbers_append(seats, event->arena, seat);
        else if (!*unknown)
            *unknown = name;
    }
    numbers_sort(seats);
    return runs_need(context, event, *seats);
}

List seats_names(Event *event, Numbers seats)
{
    List names = {0};
    for (uint32_t i = 0; i < seats.count; i++)
        list_append(&names, event->arena, runs_seat_name(event, seats.items[i]));
    return names;
}

Numbers seats_unavailable(Event *event, Numbers seats)
{
    Numbers unavailable = {0};
    for (uint32_t i = 0; i < seats.count; i++)
        if (runs_seat_state(event, seats.items[i]) != SEAT_FREE)
            numbers_append(&unavailable, event->arena, seats.items[i]);
    return unavailable;
}

/* Moves the seats from one registration to another, where 0 is nobody. A seat's row is never
 * loaded: at its first move in a transaction, `from_seq` is what that row says. */
static void set_holders(Context *context, Event *event, Numbers seats, int64_t from_seq,
                        int64_t to_seq)
{
    Seats *part = EVENT_PART(event, seats);
    for (uint32_t i = 0; i < seats.count; i++) {
        Holder **slot =
            (Holder **)map_number_slot(&part->holders_by_seat, event->arena, seats.items[i]);
        if (!*slot) {
            *slot = ARENA_NEW(event->arena, Holder);
            (*slot)->row = (*slot)->stored = (TakenSeatRow){seats.items[i], from_seq};
            list_append(&part->holders, event->arena, *slot);
        }
        REQUIRE(!to_seq || !(*slot)->row.registration_seq);
        SET(context, (*slot)->row.registration_seq, to_seq);
    }
}

void seats_vacate(Context *context, Event *event, int64_t registration_seq, Numbers seats)
{
    runs_set_seats(context, event, seats, SEAT_FREE);
    set_holders(context, event, seats, registration_seq, 0);
}

static void occupy(Context *context, Event *event, int64_t registration_seq, Numbers seats)
{
    REQUIRE(!seats_unavailable(event, seats).count);
    runs_set_seats(context, event, seats, SEAT_TAKEN);
    set_holders(context, event, seats, 0, registration_seq);
}

/* Where no block is large enough it takes the largest, again and again. */
static Outcome occupy_best(Context *context, Event *event, const RegistrationRow *row,
                           Numbers *seats)
{
    const Option *price_class = options_class_of(options_set(event, row->options));
    while (seats->count < row->quantity) {
        int64_t size = row->quantity - seats->count;
        if (row->sits_apart)
            size = MIN_OF(size, gaps_largest_block(context, event, price_class));
        REQUIRE(size > 0);
        int64_t first;
        if (runs_need_best_block(context, event, price_class, size, &first))
            return NEEDS_ROWS;
        for (int64_t seat = first; seat < first + size; seat++)
            numbers_append(seats, event->arena, seat);
        occupy(context, event, row->seq,
               (Numbers){seats->items + seats->count - size, (uint32_t)size});
    }
    numbers_sort(seats);
    return DECIDED;
}

Outcome seats_fit(Context *context, Event *event, const RegistrationRow *row, RegistrationRow *next)
{
    bool had_places = state_takes_places(row->state);
    bool has_places = state_takes_places(next->state);
    if (had_places && has_places && next->seats == row->seats && next->quantity == row->quantity)
        return DECIDED;
    Numbers had = numbers_parse(event->arena, had_places ? row->seats : NULL);
    Numbers kept = numbers_parse(event->arena, next->state == STATE_CANCELLED ? NULL : next->seats);
    kept.count = (uint32_t)MIN_OF(kept.count, next->quantity);
    if (runs_need(context, event, had) || (has_places && runs_need(context, event, kept)))
        return NEEDS_ROWS;

    seats_vacate(context, event, row->seq, had);
    if (has_places && kept.count)
        occupy(context, event, row->seq, kept);
    else if (has_places && occupy_best(context, event, next, &kept) != DECIDED)
        return NEEDS_ROWS;
    next->seats = numbers_text(event->arena, kept);
    return DECIDED;
}

static void set_name(Event *event, const char *name, const SeatRow *seat)
{
    NameSlot *slot = slot_of(event, name);
    if (!slot->is_changed)
        list_append(&event->seats->changed_names, event->arena, slot);
    slot->is_changed = true;
    slot->seat = seat;
}

void seats_add(Event *event, const char *name, int64_t number)
{
    SeatRow seat = {name, number};
    set_name(event, name, ARENA_CLONE(event->arena, seat));
}

void seats_remove(Event *event, const char *name)
{
    set_name(event, name, NULL);
}

void seats_write(Context *context, Event *event)
{
    /* A name that has moved is deleted and inserted, since those go in bulk. */
    EACH (const NameSlot, slot, event->seats ? event->seats->changed_names : (List){0}) {
        changes_write_row(context, event, TABLE_SEATS, NULL, slot->stored);
        changes_write_row(context, event, TABLE_SEATS, slot->seat, NULL);
    }
    EACH (const Holder, holder, event->seats ? event->seats->holders : (List){0})
        if (holder->row.registration_seq != holder->stored.registration_seq)
            changes_write_row(context, event, TABLE_TAKEN_SEATS,
                              holder->row.registration_seq ? &holder->row : NULL,
                              holder->stored.registration_seq ? &holder->stored : NULL);
    runs_write(context, event);
}
