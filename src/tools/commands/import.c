#include "base/clock.h"
#include "files/code_sender.h"
#include "protocol/value.h"
#include "terminal/command.h"

enum {
    FLAG_CASE_SENSITIVE,
    FLAG_COLUMN,
    FLAG_WHERE,
    FLAG_AS_IS,
    FLAG_ENCODING,
    FLAG_EXPIRES,
    FLAG_TIMEOUT,
};

static bool read_codes(CodeFile *file, const Invocation *invocation, Problem *problem)
{
    const char *const *flags = invocation->flags;
    const char *path = invocation->operands[1], *name = text_file_name(path);
    Suspects suspects;
    suspects_init(&suspects);
    file->table = (Table){&suspects, flags[FLAG_AS_IS]};
    Problem cause;
    bool ok =
        text_file_read(&file->table.text, path, flags[FLAG_ENCODING], &cause) &&
        codefile_parse(file, flags[FLAG_COLUMN], invocation->repeated_flags[FLAG_WHERE], &cause) &&
        doubts_report(&file->table.doubts, name, &cause);
    suspects_free(&suspects);
    return ok || problem_set(problem, "%s: %s", name, cause.text);
}

static bool read_expiry(const char *const *flags, int64_t *expires_ms, Problem *problem)
{
    *expires_ms = NONE;
    if (!flags[FLAG_EXPIRES])
        return true;
    return command_read_time("expires", flags[FLAG_EXPIRES], expires_ms, problem) &&
           (*expires_ms > clock_now_ms() || flags[FLAG_AS_IS] ||
            problem_set(problem, "--expires is in the past, so these codes would never go out: if "
                                 "that is meant, pass --as-is"));
}

static int import_main(const Invocation *invocation)
{
    const char *const *flags = invocation->flags;
    PoolOptions pool = {invocation->operands[0], flags[FLAG_CASE_SENSITIVE]};
    const char *fault = value_check_name(span_of(pool.event));
    if (fault)
        return command_fail("the event's name %s", fault);
    Problem problem;
    int64_t timeout_ms;
    if (!command_read_timeout(flags[FLAG_TIMEOUT], "30", &timeout_ms, &problem) ||
        !read_expiry(flags, &pool.expires_ms, &problem))
        return command_fail("%s", problem.text);

    CodeFile file = {0};
    RetryingClient client;
    client_init(&client, &invocation->config->redis, timeout_ms);
    int status = read_codes(&file, invocation, &problem)
                     ? code_sender_send(&client, &file, pool)
                     : command_fail("%s; nothing was added", problem.text);
    client_close(&client);
    codefile_free(&file);
    return status;
}

const Command IMPORT_COMMAND = {
    .name = "import",
    .operands = "EVENT FILE",
    .summary = "Add the codes in a file to a code pool, creating it if need be",
    .details = "FILE has one code a line, or is a CSV table with a column named \"code\";\n"
               "- is standard input. Running it again adds only what is missing.",
    .least_operands = 2,
    .most_operands = 2,
    .flags[FLAG_CASE_SENSITIVE] = {"case-sensitive", NULL, "create a pool in which a and A differ"},
    .flags[FLAG_COLUMN] = {"column", "NAME", "take the codes from the column NAME"},
    .flags[FLAG_WHERE] = {"where", "COLUMN=VALUES", "add only the rows with one of these values"},
    .flags[FLAG_AS_IS] = {"as-is", NULL, "the doubtful cells are meant"},
    .flags[FLAG_ENCODING] = {"encoding", "NAME", "read the file in this encoding"},
    .flags[FLAG_EXPIRES] = {"expires", "TIME", "let these codes expire then"},
    .flags[FLAG_TIMEOUT] = {"timeout", "SECONDS", "give up after this long without progress (30)"},
    .run = import_main,
};
