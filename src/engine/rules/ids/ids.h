/* The one space of names that an event's registrations, records and carts share. */
#pragma once

#include "rules/ids/requests.h"

/* With `looks_up`, asks for whatever is stored under the id. Without, it needs nothing, and assumes
 * that the id is new: the end of the batch checks that. */
bool ids_need(Context *context, Event *event, const char *id, bool looks_up);

/* The event's record or cart of that id, or NULL. */
const RecordRow *ids_find_record(const Context *context, const Event *event, const char *id);
