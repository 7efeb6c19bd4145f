#include "terminal/command.h"

#include <stdio.h>
#include <stdlib.h>

#include "admin/migration.h"
#include "store/schema.h"

static void print_applied(const char *name)
{
    printf("Applied %s.\n", name);
}

static int migrate(const Invocation *invocation)
{
    Problem problem;
    if (!migration_apply(&invocation->config->database, print_applied, &problem))
        return command_fail("database: %s", problem.text);
    printf("The schema is up to date, at version %d.\n", schema_version());
    return EXIT_SUCCESS;
}

const Command MIGRATE_COMMAND = {
    .name = "migrate",
    .summary = "Create the tables and views, or bring them up to date",
    .details = "It is safe to repeat, to interrupt, and to run twice at once.",
    .run = migrate,
};
