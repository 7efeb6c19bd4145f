#include "queue/scripts.h"

#include <stdio.h>

#include "base/embedded.h"
#include "base/memory.h"
#include "queue/connection.h"
#include "queue/keys.h"

extern const EmbeddedFile LUA_FILES[];

const char *scripts_source(const char *name)
{
    const EmbeddedFile *file = LUA_FILES;
    while (file->name && strcmp(file->name, name) != 0)
        file++;
    REQUIRE(file->name);
    return file->text;
}

bool scripts_load(Scripts *scripts, redisContext *redis, Problem *problem)
{
    static const char *const NAMES[LUA_COUNT] = {
        [LUA_ACQUIRE] = "acquire.lua", [LUA_RENEW] = "renew.lua",   [LUA_RELEASE] = "release.lua",
        [LUA_CLAIM] = "claim.lua",     [LUA_ANSWER] = "answer.lua", [LUA_RECALL] = "recall.lua",
        [LUA_APPEND] = "append.lua",   [LUA_MARK] = "mark.lua",
    };
    for (Lua lua = 0; lua < LUA_COUNT; lua++) {
        redisReply *reply = redis_ask(redis, problem, "SCRIPT LOAD %s%s",
                                      scripts_source("prelude.lua"), scripts_source(NAMES[lua]));
        if (!reply)
            return false;
        snprintf(scripts->digests[lua], sizeof scripts->digests[lua], "%s",
                 reply->str ? reply->str : "");
        freeReplyObject(reply);
    }
    return true;
}

void scripts_start_call(const Scripts *scripts, Lua lua, const char *prefix, List other_keys,
                        size_t argument_count, Buffer *command)
{
    /* In the order of prelude.lua. */
    static const char *const KEYS[] = {KEY_LEASE,   KEY_REQUESTS, KEY_IN_FLIGHT, KEY_STATE,
                                       KEY_SCRATCH, KEY_REJECTED, KEY_NOTICES};
    resp_add_count(command, 3 + COUNT_OF(KEYS) + other_keys.count + argument_count);
    resp_add_argument(command, span_of("EVALSHA"));
    resp_add_argument(command, span_of(scripts->digests[lua]));
    resp_add_number(command, (int64_t)COUNT_OF(KEYS) + other_keys.count);
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        resp_add_joined(command, prefix, KEYS[i]);
    EACH (const char, key, other_keys)
        resp_add_argument(command, span_of(key));
}
