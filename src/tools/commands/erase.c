#include "admin/user_erasure.h"
#include "terminal/command.h"

enum {
    FLAG_CANCEL,
    FLAG_WITHDRAW,
    FLAG_TIMEOUT,
};

static int erase_main(const Invocation *invocation)
{
    const char *const *flags = invocation->flags;
    EraseOptions options = {invocation->operands[0], flags[FLAG_CANCEL], flags[FLAG_WITHDRAW]};
    if (options.cancels && options.withdraws)
        return command_fail("erase takes only one of --cancel and --withdraw");
    Problem problem;
    bool ok = command_read_timeout(flags[FLAG_TIMEOUT], "30", &options.patience_ms, &problem) &&
              user_erasure_run(invocation->config, &options, &problem);
    return command_conclude(ok, &problem);
}

const Command ERASE_COMMAND = {
    .name = "erase",
    .operands = "USER",
    .summary = "Remove a user and their data from every event, and from Redis",
    .details = "Their registrations stay, unless --cancel or --withdraw. This cannot be undone.",
    .least_operands = 1,
    .most_operands = 1,
    .flags[FLAG_CANCEL] = {"cancel", NULL, "also cancel the registrations that they still have"},
    .flags[FLAG_WITHDRAW] = {"withdraw", NULL, "also cancel those that are not confirmed"},
    .flags[FLAG_TIMEOUT] = {"timeout", "SECONDS", "give up after this long without progress (30)"},
    .run = erase_main,
};
