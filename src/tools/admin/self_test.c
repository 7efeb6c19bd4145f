#include "admin/self_test.h"

#include "queue/keys.h"
#include "queue/scripts.h"

static bool check_not_replica(redisContext *redis, Problem *problem)
{
    char role[32];
    redis_read_info(redis, "replication", "role:", &role);
    return strcmp(role, "slave") != 0 ||
           problem_set(problem, "this is a replica, and the daemon needs its primary");
}

/* The script uses only its first key. Naming the others tries the account's right to them. */
static bool try_commands(redisContext *redis, const char *prefix, bool has_feed, Problem *problem)
{
    redisReply *digest = redis_ask(redis, problem, "SCRIPT LOAD %s", scripts_source("trial.lua"));
    if (!digest)
        return false;
    redisReply *failure = redis_ask(
        redis, problem,
        "EVALSHA %s 9 %s" KEY_SCRATCH " %s" KEY_LEASE " %s" KEY_REQUESTS " %s" KEY_IN_FLIGHT
        " %s" KEY_STATE " %s" KEY_REJECTED " %s" KEY_NOTICES " %s" KEY_REPLY "any %s%s",
        digest->str ? digest->str : "", prefix, prefix, prefix, prefix, prefix, prefix, prefix,
        prefix, prefix, has_feed ? KEY_CHANGES : KEY_SCRATCH);
    bool ok = failure && (!failure->str || problem_set(problem, "%s", failure->str));
    freeReplyObject(digest);
    freeReplyObject(failure);
    return ok;
}

/* A full Redis refuses this, and the daemon then polls. */
static bool try_waiting(redisContext *redis, const char *prefix, Problem *problem)
{
    redisReply *reply =
        redis_ask(redis, problem, "BLMOVE %s" KEY_SCRATCH " %s" KEY_SCRATCH " RIGHT RIGHT 0.01",
                  prefix, prefix);
    bool ok = reply || text_starts_with(problem->text, "OOM");
    freeReplyObject(reply);
    return ok;
}

bool redis_self_test(Located *located, const char *prefix, bool has_feed, Problem *problem)
{
    redisContext *redis = located->redis;
    Scripts scripts;
    return redis_check_version(located, problem) && check_not_replica(redis, problem) &&
           scripts_load(&scripts, redis, problem) &&
           try_commands(redis, prefix, has_feed, problem) && try_waiting(redis, prefix, problem);
}
