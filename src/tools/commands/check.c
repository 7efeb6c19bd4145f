#include "admin/audit.h"
#include "terminal/command.h"

enum {
    FLAG_REPAIR
};

static int check(const Invocation *invocation)
{
    return audit_run(&invocation->config->database, invocation->operands[0],
                     invocation->flags[FLAG_REPAIR]);
}

const Command CHECK_COMMAND = {
    .name = "check",
    .operands = "[EVENT]",
    .summary = "Recount events and orders, and print each difference",
    .details = "It is safe on a live system. It exits 0 if no difference is left, 1 if one is,\n"
               "and 2 if it could not check.",
    .most_operands = 1,
    .flags = {[FLAG_REPAIR] = {"repair", NULL, "mend the tallies, under each event's lock"}},
    .run = check,
};
