#include "sandbox/dialogue.h"
#include "terminal/command.h"

enum {
    FLAG_JSON
};

static int sandbox_main(const Invocation *invocation)
{
    Problem problem;
    return command_conclude(dialogue_run(invocation->flags[FLAG_JSON], &problem), &problem);
}

const Command SANDBOX_COMMAND = {
    .name = "sandbox",
    .summary = "Run a private MariaDB, Redis and daemon, for trying and for tests",
    .details = "It reads these lines from standard input, and answers each with \"ok\":\n"
               "  advance SECONDS   move the clock, stop it there, and do what falls due\n"
               "  reset             empty everything, and go back to the real clock\n"
               "Ctrl-C, SIGTERM or the end of its input stops it and deletes its data.",
    .flags = {[FLAG_JSON] = {"json", NULL, "say where it is in one line of JSON"}},
    .ignores_settings = true,
    .run = sandbox_main,
};
