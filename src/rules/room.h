/* How many places are there for the taking: what is free and not set aside for a waiter. With no
 * limit it is INT64_MAX. */
#pragma once

#include "rules/batch.h"

int64_t room_in_event(const Event *event);
int64_t room_in_option(const Option *option);

/* The least of them. */
int64_t room_in_options(const OptionSet *options);
int64_t room_for(const Event *event, const OptionSet *options);

/* Whether the user's total is loaded, as room_for_user() needs. If not, it becomes wanted. */
bool room_has_user(Event *event, User *user);

/* `user` may be NULL. */
int64_t room_for_user(const Event *event, const User *user);
