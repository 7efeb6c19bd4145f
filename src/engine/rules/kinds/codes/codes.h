/* What becomes of a pool's codes: they are added, given out, taken back, redeemed, voided or
 * expire, and the pool's capacity follows. The event's arena owns them. */
#pragma once

#include "rules/kinds/codes/free_codes.h"

int64_t codes_free_count(const Event *event);
bool codes_have_expired(const Context *context, const Event *event);

/* Goes by the code's own `expires_at`, and not by the pool's `codes_expire_at`. */
bool code_has_expired(const Context *context, const Code *code);

/* The `fit` of a Kind. A registration takes free codes only once it is confirmed. */
Outcome codes_fit(Context *context, Event *event, const RegistrationRow *row, RegistrationRow *next,
                  bool reuses);

/* Adds the codes that the pool lacks. All must have been looked up. There is no undoing it. */
void codes_add(Context *context, Event *event, const Request *request, Reply *counts);
void codes_redeem(Context *context, Event *event, Code *code);
void codes_unredeem(Context *context, Event *event, Code *code);
void codes_void_free(Context *context, Event *event, Code *code);

/* Ends the free codes whose time has come. */
Outcome codes_expire(Context *context, Event *event);

void codes_write(Context *context, Event *event);
