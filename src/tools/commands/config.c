#include <stdlib.h>

#include <stdio.h>

#include "admin/self_test.h"
#include "base/settings.h"
#include "producer/producer.h"
#include "store/client/server_warnings.h"
#include "store/client/session.h"
#include "store/schema.h"
#include "terminal/command.h"
#include "terminal/stream.h"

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
    bool ok = stream_print(&out, problem);
    buffer_free(&out);
    return ok;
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
    bool ok = redis_self_test(located, config->redis.prefix, config->feed.enabled, &problem);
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

static int config_main(const Invocation *invocation)
{
    Problem problem;
    if (!print_settings(invocation->config, &problem))
        return command_fail("%s", problem.text);
    bool redis_works = try_redis(invocation->config);
    bool database_works = try_database(&invocation->config->database);
    return redis_works && database_works ? EXIT_SUCCESS : EXIT_TROUBLE;
}

const Command CONFIG_COMMAND = {
    .name = "config",
    .summary = "Check the settings, print them without secrets, and try both servers",
    .run = config_main,
};
