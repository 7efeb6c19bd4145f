/* The fields of a request: which op knows which, and how each is read. For parse.c only. */
#pragma once

#include <cJSON.h>

#include "rules/request.h"

typedef struct {
    const char *field;
    const char *cause; /* Words that follow the field's name. */
} Fault;

/* Reads an object into a request whose `op` is set, all but the fields that say where it goes and
 * what it is made of: id, reply_to, op and steps. Returns false at the first fault. */
bool fields_read(Arena *arena, const cJSON *object, bool is_step, Request *request, Fault *fault);
