/* All that is held of one user, as the rows that `export --user` prints. An erasure may take too
 * much to be safe, but these rows go to the person, so they show no other user, and only the `data`
 * that is known to be theirs. Every call blocks, and none takes a lock. */
#pragma once

#include "reports/listing.h"
#include "reports/personal_data.h"

/* Ends at one without a name. */
extern const ListingColumn PERSON_COLUMNS[];

/* All of it is borrowed. personal_data_find() has filled `personal`. */
typedef struct {
    const PersonalData *personal;
    RowVisitor visit;
    void *context;
} PersonListing;

/* Visits what the database has: registrations, tickets that were passed on, and notices on their
 * way. */
bool person_listing_stream(PersonListing *listing, Problem *problem);

/* For what Redis has. A notice that is not the user's is passed over. A rejected message is listed
 * without its text, which may be about others too. */
bool person_listing_add_notice(PersonListing *listing, const char *notice, Problem *problem);
bool person_listing_add_rejection(PersonListing *listing, const char *rejection, Problem *problem);
