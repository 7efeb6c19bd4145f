#include "script.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static Request split_line(const char *line)
{
    Request request = {.line = allocated(strdup(line))};
    char *rest = NULL;
    for (char *field = strtok_r(request.line, "\t\n", &rest); field;
         field = strtok_r(NULL, "\t\n", &rest)) {
        if (request.field_count == MAX_FIELDS)
            errx(EXIT_FAILURE, "a request has more than %d fields", MAX_FIELDS);
        request.fields[request.field_count++] = field;
    }
    if (request.field_count == 0)
        errx(EXIT_FAILURE, "the script has an empty line");
    return request;
}

Script script_read(FILE *input)
{
    Script script = {0};
    size_t capacity = 0;
    char *line = NULL;
    size_t line_size = 0;
    while (getline(&line, &line_size, input) >= 0) {
        if (script.count == capacity) {
            capacity = capacity ? 2 * capacity : 1024;
            script.requests = allocated(realloc(script.requests, capacity * sizeof(Request)));
        }
        script.requests[script.count++] = split_line(line);
    }
    free(line);
    if (ferror(input))
        err(EXIT_FAILURE, "cannot read the script");
    if (script.count == 0)
        errx(EXIT_FAILURE, "the script is empty");
    return script;
}

void script_print(const Script *script, FILE *output)
{
    for (size_t i = 0; i < script->count; i++) {
        const Request *request = &script->requests[i];
        fprintf(output, "%" PRId64 "\t%" PRId64 "\t%s\n", request->sent_ns, request->answered_ns,
                request->reply);
    }
    if (fflush(output) != 0 || ferror(output))
        err(EXIT_FAILURE, "cannot print the results");
}

void script_free(Script *script)
{
    for (size_t i = 0; i < script->count; i++) {
        free(script->requests[i].line);
        free(script->requests[i].wire);
        free(script->requests[i].reply);
    }
    free(script->requests);
}

void request_set_reply(Request *request, const char *reply)
{
    free(request->reply);
    request->reply = allocated(strdup(reply));
}

int64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void *allocated(void *memory)
{
    if (!memory)
        errx(EXIT_FAILURE, "out of memory");
    return memory;
}
