/* A pool's codes: which is next, and who has which. The event's row says how far the codes are
 * used up, so the next costs the same however many went before. A call that returns false wants
 * rows first. */
#pragma once

#include "rules/batch.h"

bool pool_has_expired(const Event *event);

bool pool_has_key(Event *event, CodeKey *key);
bool pool_has_keys(Event *event, List spelled_codes);
bool pool_has_codes_of(Registration *registration);

/* Wants `count` more free codes, unless there are no more. */
void pool_want_free(Event *event, int64_t count);

/* Brings the event's row in line with the free codes that were just loaded. Once all are, those
 * that were deleted by hand leave the capacity, so that a place that fits always finds its code. */
void pool_reconcile(Event *event);

/* Gives the registration the next codes, or voids its last ones, until it has `count`. */
bool pool_fit_codes(Registration *registration, int64_t count);

void pool_give(Registration *registration, Code *code);
void pool_redeem(Event *event, Code *code);
void pool_add(Event *event, CodeKey *key, const char *spelling);
