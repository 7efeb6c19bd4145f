/* A ticket names a registration to whoever was given it, and to nobody else. None is stored, so a
 * grant pays nothing for one: it is worked out from the event's secret key and the row.
 *
 *     claim    the registration's seq and its salt, 5 bytes each
 *     proof    10 bytes of an HMAC of the claim, and of what tells this sale from one that got the
 *              same seq after a restore
 *
 * The text is both in base 32. The claim is masked with an HMAC of the proof, so that tickets do
 * not show how many were sold. A new salt revokes a ticket, whose proof still shows that it was
 * real. The event's arena owns the texts. */
#pragma once

#include "rules/places/registrations.h"

/* Gives the event its key, unless it has one. There is no undoing it. */
void tickets_make_key(const Context *context, Event *event);

const char *tickets_text(const Context *context, Event *event, const RegistrationRow *row);

/* Revokes the ticket that `next` has. */
void tickets_renew(const Context *context, const Event *event, RegistrationRow *next);

/* These take any text, in any letter case. The registration is NULL unless it is loaded, and has or
 * once had that ticket. */
bool tickets_need(Context *context, Event *event, const char *text);
Registration *tickets_find(Event *event, const char *text);

/* For a text that tickets_find() has found a registration for. */
bool tickets_is_void(Event *event, const char *text);
