/* Making a Config: defaults, then an INI file, then the environment. */
#pragma once

#include <stdio.h>

#include "base/config.h"
#include "base/problem.h"

/* Does all of the steps below, with DEFAULT_CONFIG_PATH if `path` is NULL and that file exists.
 * Call config_free() even after a failure. No problem ever quotes a password. */
bool config_load(Config *config, const char *path, Problem *problem);
void config_free(Config *config);

void config_set_defaults(Config *config);
bool config_read_file(Config *config, FILE *file, const char *path, Problem *problem);
bool config_read_environment(Config *config, char *const *environment, Problem *problem);
/* Checks the settings against each other, and reads the password files. */
bool config_complete(Config *config, Problem *problem);

/* Only the console reads its password's file, which the daemon's account may be unable to open.
 * Gives NULL if none is set. */
bool config_read_console_password(const Config *config, Arena *arena, const char **password,
                                  Problem *problem);
