#include "files/export.h"
#include "terminal/command.h"

enum {
    FLAG_FULL,
    FLAG_CODES,
    FLAG_SEATS,
    FLAG_DRAW,
    FLAG_OUTCOMES,
    FLAG_ORDERS,
    FLAG_USER,
    FLAG_USER_FROM_STDIN,
    FLAG_JSON,
};

static ExportKind kind_of(const char *const *flags)
{
    bool has_user = flags[FLAG_USER] || flags[FLAG_USER_FROM_STDIN];
    return has_user               ? EXPORT_USER
           : flags[FLAG_ORDERS]   ? EXPORT_ORDERS
           : flags[FLAG_OUTCOMES] ? EXPORT_DRAW_OUTCOMES
           : flags[FLAG_DRAW]     ? EXPORT_DRAW
           : flags[FLAG_CODES]    ? EXPORT_CODES
           : flags[FLAG_SEATS]    ? EXPORT_SEATS
           : flags[FLAG_FULL]     ? EXPORT_FULL_ROSTER
                                  : EXPORT_ROSTER;
}

static int export_main(const Invocation *invocation)
{
    const char *const *flags = invocation->flags;
    const char *event = invocation->operands[0];
    int kind_count = !!flags[FLAG_FULL] + !!flags[FLAG_CODES] + !!flags[FLAG_SEATS] +
                     !!flags[FLAG_DRAW] + !!flags[FLAG_ORDERS] + !!flags[FLAG_USER] +
                     !!flags[FLAG_USER_FROM_STDIN];
    if (kind_count > 1)
        return command_fail(
            "export takes only one of --full, --codes, --seats, --draw, --orders and --user");
    if (flags[FLAG_OUTCOMES] && !flags[FLAG_DRAW])
        return command_fail("--outcomes goes with --draw");
    if ((kind_of(flags) == EXPORT_USER) != !event && !flags[FLAG_ORDERS])
        return command_fail("export takes EVENT, or else --user USER; see headcount export --help");
    Problem problem;
    Buffer input = {0};
    bool ok = !flags[FLAG_USER_FROM_STDIN] || command_read_user(&input, &problem);
    const char *user = flags[FLAG_USER_FROM_STDIN] ? buffer_text(&input) : flags[FLAG_USER];
    ok = ok && export_run(invocation->config, kind_of(flags), user ? user : event, flags[FLAG_JSON],
                          &problem);
    buffer_free(&input);
    return command_conclude(ok, &problem);
}

const Command EXPORT_COMMAND = {
    .name = "export",
    .operands = "[EVENT]",
    .summary = "Print a roster, codes, seats, a draw, orders, or a user's data",
    .most_operands = 1,
    .flags[FLAG_FULL] = {"full", NULL, "add seats, codes, check-ins and positions in line"},
    .flags[FLAG_CODES] = {"codes", NULL, "print a pool's codes, not its registrations"},
    .flags[FLAG_SEATS] = {"seats", NULL, "print its seats"},
    .flags[FLAG_DRAW] = {"draw", NULL, "print its lottery's entries, with their ranks"},
    .flags[FLAG_OUTCOMES] = {"outcomes", NULL,
                             "with --draw, add what each asks for, and its status"},
    .flags[FLAG_ORDERS] = {"orders", NULL, "print the orders' lines, in EVENT or in all"},
    .flags[FLAG_USER] = {"user", "USER", "print all that is held of USER, in place of an EVENT"},
    .flags[FLAG_USER_FROM_STDIN] = {"user-from-stdin", NULL,
                                    "the same, but read USER from standard input"},
    .flags[FLAG_JSON] = {"json", NULL, "print one JSON object a line, not CSV"},
    .run = export_main,
};
