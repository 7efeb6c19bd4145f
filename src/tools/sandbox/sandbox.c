#include "sandbox/sandbox.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "admin/migration.h"
#include "base/config_load.h"
#include "base/memory.h"
#include "sandbox/sandbox_database.h"
#include "sandbox/servers.h"

static bool would_mislead(const char *variable)
{
    static const char *const STARTS[] = {
        "HEADCOUNT_",     "MYSQL_",    "MARIADB_",        "CREDENTIALS_DIRECTORY=",
        "NOTIFY_SOCKET=", "WATCHDOG_", "JOURNAL_STREAM=",
    };
    for (size_t i = 0; i < COUNT_OF(STARTS); i++)
        if (text_starts_with(variable, STARTS[i]))
            return true;
    return false;
}

/* Removes the variables that are meant for somebody's real servers and daemon. */
static void clean_environment(void)
{
    char **kept = environ;
    for (char **variable = environ; *variable; variable++)
        if (!would_mislead(*variable))
            *kept++ = *variable;
    *kept = NULL;
}

static bool make_settings(Sandbox *sandbox, const Servers *servers, Problem *problem)
{
    const char *path = arena_format(&sandbox->arena, "%s/headcount.conf", sandbox->children.folder);
    FILE *file = fopen(path, "w+");
    if (!file)
        return problem_set(problem, "%s: %s", path, strerror(errno));
    fprintf(file,
            "[redis]\nsocket = %s\npassword = %s\n\n[database]\nsocket = %s\n\n"
            "[servers]\npinned = true\n\n[feed]\nenabled = true\n",
            servers->redis_socket, servers->redis_password, servers->database_socket);
    config_set_defaults(&sandbox->config);
    bool ok = fseek(file, 0, SEEK_SET) == 0
                  ? config_read_file(&sandbox->config, file, path, problem)
                  : problem_set(problem, "%s: %s", path, strerror(errno));
    fclose(file);
    sandbox->config.path = path;
    sandbox->producer.config = &sandbox->config.redis;
    sandbox->redis_url = arena_format(&sandbox->arena, "redis://default:%s@127.0.0.1:%d",
                                      servers->redis_password, servers->redis_port);
    return ok;
}

static bool is_daemon_active(void *context, Problem *problem)
{
    QueueOverview queue;
    return producer_inspect(context, &queue, problem) && *queue.daemon;
}

static bool start_daemon(Sandbox *sandbox, Problem *problem)
{
    const char *arguments[] = {"headcount", "run", "--config", sandbox->config.path, NULL};
    return children_start(&sandbox->children, CHILD_DAEMON, "/proc/self/exe", arguments, problem) &&
           children_wait_until(&sandbox->children, is_daemon_active, &sandbox->producer,
                               "the daemon", problem);
}

static bool stop_daemon(Sandbox *sandbox, Problem *problem)
{
    return children_finish(&sandbox->children, CHILD_DAEMON, SIGTERM, problem);
}

static void ignore_migration(const char *name)
{
    (void)name;
}

bool sandbox_open(Sandbox *sandbox, Problem *problem)
{
    clean_environment();
    Servers servers;
    return children_open(&sandbox->children, problem) &&
           servers_start(&servers, &sandbox->children, &sandbox->arena, problem) &&
           make_settings(sandbox, &servers, problem) &&
           sandbox_database_create(&sandbox->database, &sandbox->config.database, problem) &&
           migration_apply(&sandbox->config.database, ignore_migration, problem) &&
           start_daemon(sandbox, problem);
}

void sandbox_close(Sandbox *sandbox)
{
    producer_close(&sandbox->producer);
    mysql_close(sandbox->database.mysql);
    children_close(&sandbox->children);
    config_free(&sandbox->config);
    arena_free(&sandbox->arena);
}

typedef struct {
    Producer *producer;
    QueueOverview at_start;
} Backlog;

/* The queue of an application that keeps pushing may never be seen empty. */
static bool is_backlog_answered(void *context, Problem *problem)
{
    const Backlog *backlog = context;
    const QueueOverview *start = &backlog->at_start;
    QueueOverview now;
    return producer_inspect(backlog->producer, &now, problem) &&
           (now.backlog + now.in_flight == 0 ||
            now.answered - start->answered >= start->backlog + start->in_flight);
}

static bool wait_for_backlog(Sandbox *sandbox, Problem *problem)
{
    Backlog backlog = {&sandbox->producer};
    return producer_inspect(&sandbox->producer, &backlog.at_start, problem) &&
           children_wait_until(&sandbox->children, is_backlog_answered, &backlog,
                               "the requests that were pushed", problem);
}

static bool is_due_work_done(void *database, Problem *problem)
{
    bool has_work;
    return sandbox_database_has_due_work(database, &has_work, problem) && !has_work;
}

bool sandbox_advance(Sandbox *sandbox, int64_t by_ms, bool *is_refused, Problem *problem)
{
    Session *database = &sandbox->database;
    *is_refused = !sandbox_database_can_advance(database, by_ms, problem);
    return !*is_refused && wait_for_backlog(sandbox, problem) && stop_daemon(sandbox, problem) &&
           sandbox_database_advance(database, by_ms, problem) && start_daemon(sandbox, problem) &&
           children_wait_until(&sandbox->children, is_due_work_done, database, "what is due",
                               problem);
}

static bool empty_redis(Sandbox *sandbox, Problem *problem)
{
    Span command = span_of("FLUSHALL");
    return redis_succeeded(producer_call(&sandbox->producer, &command, 1, problem));
}

bool sandbox_reset(Sandbox *sandbox, Problem *problem)
{
    return stop_daemon(sandbox, problem) && sandbox_database_reset(&sandbox->database, problem) &&
           empty_redis(sandbox, problem) && start_daemon(sandbox, problem);
}
