/* The statements that write a finished book's changes: in bulk for each kind of row, however many
 * requests and events there were. Only rows under the events' locks are touched. */
#pragma once

#include "rules/book.h"
#include "store/script.h"

/* Gives new events a row, and so an id, which all their other rows need. It may add nothing. */
void save_new_events(Script *script, Book *book);

/* It may add nothing. */
void save_changes(Script *script, Book *book);
