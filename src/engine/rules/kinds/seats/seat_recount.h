/* The part of a recount that counts a hall's seats, and makes its index of gaps anew. */
#pragma once

#include "rules/needs.h"

bool seat_recount_need(Context *context, Event *event);

/* The event's tallies must have been mended first. */
void seat_recount_apply(Context *context, Event *event);
