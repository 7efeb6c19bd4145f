#include "admin/archiving.h"
#include "terminal/command.h"

enum {
    FLAG_BEFORE,
    FLAG_SALES,
    FLAG_DRY_RUN,
    FLAG_TIMEOUT,
};

static int archive_main(const Invocation *invocation)
{
    const char *const *flags = invocation->flags;
    if (!flags[FLAG_BEFORE])
        return command_fail("--before TIME is required");
    ArchiveOptions options = {.only_event = invocation->operands[0],
                              .takes_sales = flags[FLAG_SALES],
                              .is_dry_run = flags[FLAG_DRY_RUN]};
    Problem problem;
    bool ok = command_read_time("before", flags[FLAG_BEFORE], &options.before_ms, &problem) &&
              command_read_timeout(flags[FLAG_TIMEOUT], "30", &options.patience_ms, &problem) &&
              archiving_run(invocation->config, &options, &problem);
    return command_conclude(ok, &problem);
}

const Command ARCHIVE_COMMAND = {
    .name = "archive",
    .operands = "[EVENT]",
    .summary = "Remove old registrations from one event or all, and change no count",
    .details = "It takes the cancelled and expired ones, and folds old supply rows into one.\n"
               "This cannot be undone.",
    .most_operands = 1,
    .flags[FLAG_BEFORE] = {"before", "TIME", "take what was made before TIME, at least 7 days ago"},
    .flags[FLAG_SALES] = {"sales", NULL, "also take the confirmed ones, which stay sold"},
    .flags[FLAG_DRY_RUN] = {"dry-run", NULL, "only count what it would take"},
    .flags[FLAG_TIMEOUT] = {"timeout", "SECONDS", "give up after this long without progress (30)"},
    .run = archive_main,
};
