/* Finding a user in the rejected list, whose messages need not be JSON. */
#pragma once

#include <stdbool.h>

/* Whether the name appears as a word in the message of this entry. */
bool rejection_names_user(const char *json, const char *folded_user);
