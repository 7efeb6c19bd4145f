#include "admin/user_erasure.h"
#include "terminal/command.h"

enum {
    FLAG_CANCEL,
    FLAG_WITHDRAW,
    FLAG_NO_WITHDRAW,
    FLAG_TIMEOUT,
    FLAG_USER_FROM_STDIN,
};

static int erase_main(const Invocation *invocation)
{
    const char *const *flags = invocation->flags;
    EraseOptions options = {invocation->operands[0], flags[FLAG_CANCEL], flags[FLAG_NO_WITHDRAW]};
    bool withdraws = flags[FLAG_WITHDRAW];
    if (options.cancels + withdraws + options.leaves_in_line > 1)
        return command_fail("erase takes only one of --cancel, --withdraw and --no-withdraw");
    if (!options.user == !flags[FLAG_USER_FROM_STDIN])
        return command_fail(
            "erase takes USER, or else --user-from-stdin; see headcount erase --help");
    Problem problem;
    Buffer input = {0};
    bool ok = command_read_timeout(flags[FLAG_TIMEOUT], "30", &options.patience_ms, &problem) &&
              (options.user || command_read_user(&input, &problem));
    options.user = options.user ? options.user : buffer_text(&input);
    ok = ok && user_erasure_run(invocation->config, &options, &problem);
    buffer_free(&input);
    return command_conclude(ok, &problem);
}

const Command ERASE_COMMAND = {
    .name = "erase",
    .operands = "[USER]",
    .summary = "Remove a user and their data from every event, and from Redis",
    .details = "They keep only their confirmed places. This cannot be undone.",
    .most_operands = 1,
    .flags[FLAG_CANCEL] = {"cancel", NULL, "cancel their confirmed registrations too"},
    .flags[FLAG_WITHDRAW] = {"withdraw", NULL,
                             "cancel only those that are not confirmed (the default)"},
    .flags[FLAG_NO_WITHDRAW] = {"no-withdraw", NULL, "cancel nothing, and so leave them in line"},
    .flags[FLAG_TIMEOUT] = {"timeout", "SECONDS", "give up after this long without progress (30)"},
    .flags[FLAG_USER_FROM_STDIN] = {"user-from-stdin", NULL, "read USER from standard input"},
    .run = erase_main,
};
