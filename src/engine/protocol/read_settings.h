/* Reading the settings of a set_event. Each reader returns NULL or the cause, as in value.h. */
#pragma once

#include <cJSON.h>

#include "rules/request.h"

/* The setting's place in the table, or -1. */
int find_setting(const EventSetting *table, int count, const char *name);

void unstate_settings(int64_t *values, int count);
const char *read_setting(Arena *arena, const cJSON *json, const EventSetting *setting,
                         int64_t *value);

/* Gives a List of OptionChange. */
const char *read_option_changes(Arena *arena, const cJSON *json, List *changes);
