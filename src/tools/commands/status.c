#include "base/text.h"
#include "reports/dashboard/viewer.h"
#include "terminal/command.h"

enum {
    FLAG_WATCH,
    FLAG_JSON,
    FLAG_LIMIT,
    FLAG_MATCH,
    FLAG_ORDER,
};

static int status_main(const Invocation *invocation)
{
    const char *const *flags = invocation->flags;
    ViewOptions options = {invocation->operands[0],     flags[FLAG_ORDER],
                           flags[FLAG_MATCH],           .limit = INT32_MAX,
                           .as_json = flags[FLAG_JSON], .watches = flags[FLAG_WATCH]};
    if (flags[FLAG_LIMIT] && !text_to_integer(flags[FLAG_LIMIT], 0, INT32_MAX, &options.limit))
        return command_fail("--limit must be a whole number of events");
    if (!!options.pattern + !!options.event + !!options.order > 1)
        return command_fail("status takes only one of EVENT, --match and --order");
    if (options.order && !text_is_utf8(span_of(options.order)))
        return command_fail("--order must be UTF-8");
    if (options.pattern && !text_is_utf8(span_of(options.pattern)))
        return command_fail("--match must be UTF-8");
    if (options.event)
        options.limit = 1;
    return viewer_run(invocation->config, &options);
}

const Command STATUS_COMMAND = {
    .name = "status",
    .operands = "[EVENT]",
    .summary = "Show the active daemon, the backlog, and how full each event is",
    .details = "With a seated EVENT, it also draws the hall.",
    .most_operands = 1,
    .flags[FLAG_WATCH] = {"watch", NULL, "show it anew each second, with the request rate"},
    .flags[FLAG_JSON] = {"json", NULL, "print one JSON object"},
    .flags[FLAG_LIMIT] = {"limit", "COUNT", "show only the first COUNT events by name"},
    .flags[FLAG_MATCH] = {"match", "PATTERN", "show only events so named, where * is any text"},
    .flags[FLAG_ORDER] = {"order", "ORDER", "show this order, in place of the events"},
    .run = status_main,
};
