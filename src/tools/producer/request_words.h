/* A request written on the command line, as KEY=VALUE and KEY:=JSON words. Those like
 * lines.NAME=QUANTITY and lines.NAME.FIELD=VALUE give the lines of an order. Whether its fields
 * make sense is for the daemon to say. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "base/problem.h"

/* Of a JSON object. */
typedef struct {
    const char *name;
    const char *json;
} Member;

/* Adds a Member for each field, in the arena. `texts` ends at NULL. */
bool words_read(List *members, Arena *arena, char *const *texts, Problem *problem);

void members_append(List *members, Arena *arena, const char *name, const char *json);

/* Copies their text too. */
List members_copy(List members, Arena *arena);

/* Changes the list, and not the Member that was in it. */
void members_replace(List *members, Arena *arena, const char *name, const char *json);

/* NULL if there is none. */
const Member *members_find(List members, const char *name);

/* Adds them to an object that is open. */
void members_add(Buffer *out, List members);
const char *members_as_object(List members, Arena *arena);

/* Whether the text is one JSON value. */
bool words_is_json(Arena *arena, const char *text);

/* As a JSON string. Bytes that are not UTF-8 stay as they are, so that the daemon refuses them. */
const char *words_quote(Arena *arena, const char *text);
