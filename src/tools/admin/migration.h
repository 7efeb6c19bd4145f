/* Bringing a database's schema up to date. It blocks. */
#pragma once

#include "base/config.h"
#include "base/problem.h"

/* Applies the files that are missing, telling `applied` the name of each, and makes the views anew.
 * It changes nothing if the account lacks a right. Safe to repeat, to interrupt and to run twice at
 * once. */
bool migration_apply(const DatabaseConfig *config, void (*applied)(const char *name),
                     Problem *problem);
