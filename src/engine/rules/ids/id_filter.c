#include "rules/ids/id_filter.h"

#include <ctype.h>

#include "rules/places/registrations.h"

static bool is_like_step(const char *id)
{
    const char *dot = strrchr(id, '.');
    return dot && isdigit((unsigned char)dot[1]);
}

/* The bits of `kinds_of_ids`, which are stored. Each table has two: the one named here for ordinary
 * ids, and the next higher one for ids that merely look like a step's name. NAMES_OF_STEPS is for
 * the registrations that steps did make. */
#define REGISTRATION_IDS 1
#define RECORD_IDS 4
#define CART_IDS 16
#define IDS_LIKE_STEPS ((REGISTRATION_IDS | RECORD_IDS | CART_IDS) << 1)
#define NAMES_OF_STEPS 64

static int64_t kind_of_id(const char *id, TableId table)
{
    int64_t bit = table == TABLE_CARTS     ? CART_IDS
                  : table == TABLE_RECORDS ? RECORD_IDS
                                           : REGISTRATION_IDS;
    return bit << is_like_step(id);
}

bool id_filter_may_have(const Event *event, const char *id, TableId table)
{
    int64_t kinds = kind_of_id(id, table);
    if (kinds == REGISTRATION_IDS << 1)
        kinds |= NAMES_OF_STEPS;
    return event->stored->kinds_of_ids & kinds;
}

bool id_filter_may_have_step_names(const Event *event, const char *cart_id)
{
    return event->stored->kinds_of_ids & IDS_LIKE_STEPS || is_like_step(cart_id);
}

void id_filter_add(Event *event, const char *id, TableId table)
{
    event->row.kinds_of_ids |= kind_of_id(id, table);
}

void id_filter_add_registrations(Context *context, Event *event)
{
    (void)context;
    EACH (const Registration, registration, registrations_changed(event))
        event->row.kinds_of_ids |= registration_is_record(&registration->row)
                                       ? kind_of_id(registration->row.name, TABLE_REGISTRATIONS)
                                       : NAMES_OF_STEPS;
}
