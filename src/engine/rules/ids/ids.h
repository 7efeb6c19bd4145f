/* The one space of names that an event's registrations, records and carts share. Nearly every id is
 * new, so a batch may assume that, and check it together with its writes. */
#pragma once

#include "rules/ids/requests.h"

/* With `looks_up`, asks for whatever is stored under the id. Without, it needs nothing, and assumes
 * that the id is new. */
bool ids_need(Context *context, Event *event, const char *id, bool looks_up);

/* The event's record or cart of that id, or NULL. */
const RecordRow *ids_find_record(const Context *context, const Event *event, const char *id);

/* Once all is decided: asks for any stored row of an assumed id, unless a unique key will find that
 * row when the batch is written. */
void ids_check_collisions(Context *context, Event *event);
