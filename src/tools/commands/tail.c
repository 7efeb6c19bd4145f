#include "base/text.h"
#include "reports/feed_printer.h"
#include "terminal/command.h"

enum {
    FLAG_JSON,
    FLAG_LAST,
};

static int tail_main(const Invocation *invocation)
{
    int64_t count = 10;
    const char *last = invocation->flags[FLAG_LAST];
    if (last && !text_to_integer(last, 0, INT64_MAX, &count))
        return command_fail("--last must be a whole number of changes");
    return feed_printer_run(&invocation->config->redis, invocation->operands[0], count,
                            invocation->flags[FLAG_JSON]);
}

const Command TAIL_COMMAND = {
    .name = "tail",
    .operands = "[EVENT]",
    .summary = "Follow the change feed, of all events or of one, until Ctrl-C",
    .most_operands = 1,
    .flags[FLAG_JSON] = {"json", NULL, "print each entry's JSON"},
    .flags[FLAG_LAST] = {"last", "COUNT", "start with the last COUNT changes (10)"},
    .run = tail_main,
};
