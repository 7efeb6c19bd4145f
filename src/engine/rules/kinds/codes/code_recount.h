/* The part of a recount that counts a pool's codes. */
#pragma once

#include "rules/needs.h"

bool code_recount_need(Context *context, Event *event);

/* The event's tallies must have been mended first. */
void code_recount_apply(Context *context, Event *event);
