#include "admin/resumption.h"
#include "terminal/command.h"

enum {
    FLAG_DRY_RUN
};

static int resume(const Invocation *invocation)
{
    return resumption_run(invocation->config, invocation->flags[FLAG_DRY_RUN]);
}

const Command RESUME_COMMAND = {
    .name = "resume",
    .summary = "Accept a database that has gone back, so that the daemon goes on",
    .details = "It first prints the changes in the feed that the database lacks.",
    .flags = {[FLAG_DRY_RUN] = {"dry-run", NULL, "only print what is lost"}},
    .run = resume,
};
