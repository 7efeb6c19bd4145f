#include "admin/self_test.h"

#include "base/settings.h"
#include "producer/producer.h"
#include "queue/keys.h"
#include "queue/scripts.h"
#include "store/client/server_warnings.h"
#include "store/client/session.h"
#include "store/schema.h"
#include "terminal/command.h"
#include "terminal/stream.h"

static bool check_not_replica(redisContext *redis, Problem *problem)
{
    char role[32];
    redis_read_info(redis, "replication", "role:", &role);
    return strcmp(role, "slave") != 0 ||
           problem_set(problem, "this is a replica, and the daemon needs its primary");
}

/* The script uses only its first key. The other keys are named so that Redis checks whether the
 * account may use them. */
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

/* A Redis that is out of memory refuses BLMOVE. That is no failure, since the daemon then polls. */
static bool try_waiting(redisContext *redis, const char *prefix, Problem *problem)
{
    redisReply *reply =
        redis_ask(redis, problem, "BLMOVE %s" KEY_SCRATCH " %s" KEY_SCRATCH " RIGHT RIGHT 0.01",
                  prefix, prefix);
    bool ok = reply || text_starts_with(problem->text, "OOM");
    freeReplyObject(reply);
    return ok;
}

static bool test_redis(Located *located, const char *prefix, bool has_feed, Problem *problem)
{
    redisContext *redis = located->redis;
    Scripts scripts;
    return redis_check_server(located, problem) && check_not_replica(redis, problem) &&
           scripts_load(&scripts, redis, problem) &&
           try_commands(redis, prefix, has_feed, problem) && try_waiting(redis, prefix, problem);
}

static bool print_settings(const Config *config, Problem *problem)
{
    Buffer out = {0};
    buffer_add(&out, "# From ");
    text_add_printable(&out, span_of(config->path ? config->path : "the defaults"));
    buffer_add(&out, " and the environment.\n");

    const char *section = "";
    for (const Setting *setting = SETTINGS; setting->section; setting++) {
        if (strcmp(section, setting->section) != 0)
            buffer_format(&out, "\n[%s]\n", setting->section);
        section = setting->section;
        buffer_format(&out, "%s = ", setting->key);
        size_t start = out.length;
        setting_show(setting, config, &out);
        out.length -= out.length == start;
        buffer_add_char(&out, '\n');
    }
    buffer_add_char(&out, '\n');
    return stream_print(&out, problem);
}

static void print_success(const char *server, const char *address)
{
    Buffer text = {0};
    text_add_printable(&text, span_of(address));
    printf("# %s: ok, at %s\n", server, buffer_text(&text));
    fflush(stdout);
    buffer_free(&text);
}

static bool try_redis(const Config *config)
{
    Producer producer = {.config = &config->redis};
    Problem problem;
    if (!producer_connect(&producer, &problem)) {
        command_fail("%s", problem.text);
        return false;
    }
    Located *located = &producer.located;
    bool ok = test_redis(located, config->redis.prefix, config->feed.enabled, &problem);
    if (ok)
        print_success("redis", located->address);
    else
        command_fail("redis: %s: %s", located->address, problem.text);
    redis_review_server(located->redis, command_warn);
    producer_close(&producer);
    return ok;
}

static void review_database(MYSQL *mysql)
{
    warn_of_server_settings(mysql, command_warn);
    SizeCheck sizes;
    Failure ignored;
    size_check_init(&sizes, command_warn);
    task_execute_blocking(&sizes.task, mysql, &ignored);
}

/* Asks as much of the database as the daemon and the other commands will. */
static bool try_database(const DatabaseConfig *config)
{
    Session session;
    Problem problem;
    bool ok = session_open(&session, config, SESSION_WRITER, ANY_HOST, &problem);
    if (ok) {
        ok = schema_check(session.mysql, &problem) == SCHEMA_CURRENT &&
             schema_try_tables(session.mysql, &problem) &&
             schema_try_views(session.mysql, &problem);
        if (ok)
            print_success("database", session.address);
        review_database(session.mysql);
        mysql_close(session.mysql);
    }
    if (!ok)
        command_fail("database: %s", problem.text);
    return ok;
}

bool self_test_run(const Config *config)
{
    Problem problem;
    if (!print_settings(config, &problem)) {
        command_fail("%s", problem.text);
        return false;
    }
    bool redis_works = try_redis(config);
    return try_database(&config->database) && redis_works;
}
