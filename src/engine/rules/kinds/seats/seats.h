/* Seats by name, and who has which. The event's arena owns all of it. */
#pragma once

#include "rules/kinds/seats/runs.h"
#include "rules/places/registrations.h"

typedef struct {
    const char *name;
    int64_t number;
} SeatRow;

typedef struct {
    int64_t number;
    int64_t registration_seq;
} TakenSeatRow;

/* Looks names up. Then seats_find() gives a seat's number, or NONE if there is none such. */
bool seats_need_names(Context *context, Event *event, List names);
int64_t seats_find(Event *event, const char *name);

/* Gives their numbers in run order, and loads their runs. `unknown` gets the first name that is no
 * seat's, or NULL. */
bool seats_need_named(Context *context, Event *event, List names, Numbers *seats,
                      const char **unknown);

List seats_names(Event *event, Numbers seats);

/* The seats among `seats` that are not free. */
Numbers seats_unavailable(Event *event, Numbers seats);

/* Frees a registration's seats ahead of seats_fit(), so that it can be seated anew. */
void seats_vacate(Context *context, Event *event, int64_t registration_seq, Numbers seats);

/* The `fit` of a Kind. If `next` lists no seats, the caller has checked that enough are free. */
Outcome seats_fit(Context *context, Event *event, const RegistrationRow *row,
                  RegistrationRow *next);

/* Add and remove a seat's name, which must have been looked up. There is no undoing either.
 */
void seats_add(Event *event, const char *name, int64_t number);
void seats_remove(Event *event, const char *name);

void seats_write(Context *context, Event *event);
