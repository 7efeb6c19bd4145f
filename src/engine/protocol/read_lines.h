/* Reading the `lines` of a request about an order. Each line becomes one of the request's steps,
 * in byte order of the names, and the request lists the events that its lines name. */
#pragma once

#include <cJSON.h>

#include "rules/request.h"

/* For a request whose other fields have been read. After a fault, `line` has the name of the line
 * that caused it, or NULL. The arena owns all that is read. */
Fault read_lines(Arena *arena, const cJSON *lines, Request *request, const char **line);
