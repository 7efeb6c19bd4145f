#include "rules/ids/id_filter.h"

#include <ctype.h>

#include "base/sha256.h"
#include "rules/places/registrations.h"

/* Each record sets BITS_PER_RECORD of the filter's FILTER_BITS. The third migration computes the
 * same bits. */
#define BITS_PER_RECORD 3
#define FILTER_BITS 62
#define FULL_FILTER_BITS ((INT64_C(1) << FILTER_BITS) - 1)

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

static int64_t filter_bits(const char *id)
{
    uint8_t bytes[BITS_PER_RECORD];
    Sha256 hash = sha256_start();
    sha256_add(&hash, span_of(id));
    sha256_digest(&hash, sizeof bytes, bytes);
    int64_t bits = 0;
    for (size_t i = 0; i < sizeof bytes; i++)
        bits |= INT64_C(1) << bytes[i] % FILTER_BITS;
    return bits;
}

static bool is_full(int64_t filter)
{
    return !(FULL_FILTER_BITS & ~filter);
}

bool id_filter_may_have(const Event *event, const char *id, TableId table)
{
    int64_t filter = event->stored->record_filter;
    int64_t kinds = kind_of_id(id, table);
    if (kinds == REGISTRATION_IDS << 1)
        kinds |= NAMES_OF_STEPS;
    return event->stored->kinds_of_ids & kinds &&
           (table != TABLE_RECORDS || is_full(filter) || !(filter_bits(id) & ~filter));
}

bool id_filter_may_have_step_names(const Event *event, const char *cart_id)
{
    return event->stored->kinds_of_ids & IDS_LIKE_STEPS || is_like_step(cart_id);
}

void id_filter_add(Event *event, const char *id, TableId table)
{
    event->row.kinds_of_ids |= kind_of_id(id, table);
    if (table == TABLE_RECORDS && !is_full(event->row.record_filter))
        event->row.record_filter |= filter_bits(id);
}

void id_filter_add_registrations(Context *context, Event *event)
{
    (void)context;
    EACH (const Registration, registration, registrations_changed(event))
        event->row.kinds_of_ids |= registration_is_record(&registration->row)
                                       ? kind_of_id(registration->row.name, TABLE_REGISTRATIONS)
                                       : NAMES_OF_STEPS;
}
