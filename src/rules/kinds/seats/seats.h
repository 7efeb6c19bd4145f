/* Seats by name, and who has which. The event's arena owns all of it. */
#pragma once

#include "rules/parts/registrations.h"
#include "rules/kinds/seats/runs.h"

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

/* The runs of those that a registration's row names. */
bool seats_need_listed(Context *context, Event *event, const char *numbers);

List seats_names(Event *event, Numbers seats);

/* Those of them that are not free. */
Numbers seats_unavailable(Event *event, Numbers seats);

/* The first price class among the options, or NULL; and how many there are. */
Option *seats_class_of(const OptionSet *options);
int seats_class_count(const OptionSet *options);

/* The most that a registration with these options can be seated together. Without seats, or where
 * it may sit apart, that sets no limit: INT64_MAX. */
int64_t seats_most_together(Context *context, Event *event, const OptionSet *options,
                            bool sits_apart);

/* Frees a registration's seats ahead of seats_fit(), so that it can be seated anew. */
void seats_vacate(Context *context, Event *event, int64_t registration_seq, Numbers seats);

/* Makes the seats fit a registration's next row: it keeps the first that `next` names, as far as
 * its places go, or takes the best ones if it names none. Those must exist. */
Outcome seats_fit(Context *context, Event *event, const RegistrationRow *row,
                  RegistrationRow *next);

/* Names a new seat, which must have been looked up. */
void seats_add(Context *context, Event *event, const char *name, int64_t number);

void seats_write(Context *context, Event *event);
