#include "terminal/command.h"

#include <inttypes.h>
#include <stdlib.h>
#include <uv.h>

#include "admin/resumption.h"
#include "base/clock.h"
#include "store/client/session.h"
#include "store/schema.h"
#include "terminal/stream.h"

/* Longer than the lease of a daemon that has crashed. */
#define LEASE_PATIENCE_MS 6000
#define POLL_MS 50

enum {
    FLAG_DRY_RUN
};

static bool is_behind(const Resumption *resumption)
{
    return mark_check_standing(&resumption->check) == STANDING_BEHIND;
}

/* A daemon on this database is about to notice that it is behind, and to leave the lease. */
static bool compare_without_holder(Resumption *resumption, Problem *problem)
{
    int64_t deadline_ms = clock_steady_ms() + LEASE_PATIENCE_MS;
    while (resumption_compare(resumption, problem)) {
        if (!is_behind(resumption) || !*resumption->queue.daemon)
            return true;
        if (clock_steady_ms() > deadline_ms)
            return problem_set(problem,
                               "the daemon %s is at work on another database than this command's. "
                               "To give that one up, stop the daemon first",
                               resumption->queue.daemon);
        uv_sleep(POLL_MS);
    }
    return false;
}

static void print_lost_change(void *context, const char *json)
{
    int64_t *count = context;
    if (!(*count)++)
        puts("It lacks these changes of the feed, newest first:");
    Buffer line = {0};
    stream_add_json(&line, json);
    puts(buffer_text(&line));
    buffer_free(&line);
}

static bool print_loss(Resumption *resumption, const char *database, Problem *problem)
{
    printf("The database \"%s\" %s.\n", database,
           resumption->check.found.epoch
               ? "lacks commits that were answered"
               : "is another one than this queue has used, or is older than the queue");
    int64_t count = 0;
    if (!resumption_find_lost_changes(resumption, print_lost_change, &count, problem))
        return false;
    if (count)
        printf("That is %" PRId64 " change%s. What was granted in them can be granted again.\n",
               count, count == 1 ? "" : "s");
    else
        puts("The feed does not show what is lost. Whatever that granted can be granted again.");
    return fflush(stdout) == 0 ||
           problem_set(problem, "cannot print the loss, so nothing was done");
}

static int conclude_sound(const Resumption *resumption)
{
    puts("The database has all that the queue has answered, so there is nothing to resume.");
    if (*resumption->queue.halt)
        puts("If a daemon stays halted, its settings name another database than this command's.");
    return EXIT_SUCCESS;
}

static int resume_with(Resumption *resumption, const Invocation *invocation)
{
    Problem problem;
    if (!compare_without_holder(resumption, &problem))
        return command_fail("%s", problem.text);
    if (!is_behind(resumption))
        return conclude_sound(resumption);
    bool is_dry = invocation->flags[FLAG_DRY_RUN];
    if (!print_loss(resumption, invocation->config->database.name, &problem) ||
        (!is_dry && !resumption_accept(resumption, &problem)))
        return command_fail("%s", problem.text);
    puts(is_dry ? "Nothing was done. Without --dry-run, the database is accepted as it is."
                : "The database is accepted as it is, and a daemon on it goes on.");
    return EXIT_SUCCESS;
}

static int resume(const Invocation *invocation)
{
    const Config *config = invocation->config;
    Producer producer = {.config = &config->redis};
    Session session;
    Problem problem;
    bool is_open = session_open(&session, &config->database, SESSION_WRITER, ANY_HOST, &problem) &&
                   schema_check(session.mysql, &problem) == SCHEMA_CURRENT;
    int status = is_open ? resume_with(&(Resumption){&producer, session.mysql}, invocation)
                         : command_fail("database: %s", problem.text);
    mysql_close(session.mysql);
    producer_close(&producer);
    return status;
}

const Command RESUME_COMMAND = {
    .name = "resume",
    .summary = "Accept a database that has gone back, so that the daemon goes on",
    .details = "It first prints the changes in the feed that the database lacks.",
    .flags = {[FLAG_DRY_RUN] = {"dry-run", NULL, "only print what is lost"}},
    .run = resume,
};
