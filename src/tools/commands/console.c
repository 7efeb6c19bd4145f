#include "console/server.h"
#include "terminal/command.h"

enum {
    FLAG_LISTEN,
    FLAG_READ_ONLY,
};

static int run_console(const Invocation *invocation)
{
    const char *const *flags = invocation->flags;
    Problem problem;
    bool ok = server_run(invocation->config, flags[FLAG_LISTEN], flags[FLAG_READ_ONLY], &problem);
    return command_conclude(ok, &problem);
}

const Command CONSOLE_COMMAND = {
    .name = "console",
    .summary = "Serve the organiser's pages to a browser",
    .details = "Without the setting console.password, it makes a password up and prints it.",
    .flags[FLAG_LISTEN] = {"listen", "HOST:PORT", "listen there, not at console.listen"},
    .flags[FLAG_READ_ONLY] = {"read-only", NULL, "refuse every change"},
    .run = run_console,
};
