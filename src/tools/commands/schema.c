#include "terminal/command.h"

#include <cJSON.h>
#include <stdio.h>
#include <stdlib.h>

#include "protocol/schema.h"

static int print_schema(const Invocation *invocation)
{
    (void)invocation;
    Buffer compact = {0};
    schema_add(&compact);
    cJSON *schema = cJSON_ParseWithLength(compact.bytes, compact.length);
    char *indented = cJSON_Print(schema);
    bool ok = indented && puts(indented) != EOF && fflush(stdout) == 0;
    cJSON_free(indented);
    cJSON_Delete(schema);
    buffer_free(&compact);
    return ok ? EXIT_SUCCESS : command_fail("cannot write the schema");
}

const Command SCHEMA_COMMAND = {
    .name = "schema",
    .summary = "Print a JSON Schema of requests and replies",
    .ignores_settings = true,
    .run = print_schema,
};
