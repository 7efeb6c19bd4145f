/* The Lua scripts in lua/, and the commands that call them. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "queue/locate.h"

typedef enum {
    LUA_ACQUIRE,
    LUA_RENEW,
    LUA_RELEASE,
    LUA_CLAIM,
    LUA_ANSWER,
    LUA_RECALL,
    LUA_APPEND,
    LUA_MARK,
    LUA_COUNT
} Lua;

typedef struct {
    char digests[LUA_COUNT][41];
} Scripts;

/* The text of a file in lua/. */
const char *scripts_source(const char *name);

/* Loads the scripts into Redis, and blocks. If the server later forgets them, a call fails, and the
 * new connection loads them again. */
bool scripts_load(Scripts *scripts, redisContext *redis, Problem *problem);

/* Starts a call with the queue's keys and then `other_keys`. The caller adds `argument_count`
 * arguments. */
void scripts_start_call(const Scripts *scripts, Lua lua, const char *prefix, List other_keys,
                        size_t argument_count, Buffer *command);
