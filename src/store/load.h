/* The SELECTs that bring what a book's events want. Every one names its index, because a plan that
 * is cheap on today's statistics may be a scan on tomorrow's rows. */
#pragma once

#include "rules/book.h"
#include "store/script.h"

/* Adds statements whose rows go into the book when the script runs. It may add none. */
void load_wants(Script *script, Book *book);
