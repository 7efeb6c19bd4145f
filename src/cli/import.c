#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "cli/codefile/codefile.h"
#include "cli/command.h"
#include "cli/courier.h"
#include "cli/stream.h"
#include "protocol/json.h"
#include "protocol/value.h"

enum {
    FLAG_CASE_SENSITIVE,
    FLAG_COLUMN,
    FLAG_TIMEOUT,
};

typedef struct {
    const char *event;
    bool case_sensitive;
    CodeFile file;
    Courier courier;
    bool has_begun; /* Codes may have reached the queue. */
    int64_t added;
    int64_t duplicates;
    int64_t case_duplicates;
} Import;

static bool read_codes(CodeFile *file, const char *path, const char *column, Problem *problem)
{
    bool is_stdin = strcmp(path, "-") == 0;
    const char *name = is_stdin ? "standard input" : path;
    FILE *stream = is_stdin ? stdin : fopen(path, "rb");
    if (!stream)
        return problem_set(problem, "%s: %s", name, strerror(errno));
    Problem cause;
    bool ok = codefile_read(file, stream, column, &cause);
    if (!is_stdin)
        fclose(stream);
    if (!ok)
        return problem_set(problem, "%s: %s", name, cause.text);

    char *lines = buffer_text(&file->warnings);
    for (const char *line; (line = strsep(&lines, "\n")) && *line;)
        command_warn("%s: %s", name, line);
    return true;
}

static bool has_status(const Errand *errand, const char *status)
{
    return strcmp(errand_text(errand, "status"), status) == 0;
}

static bool check_ok(const Errand *errand, Problem *problem)
{
    return has_status(errand, "ok") ||
           problem_set(problem, "the daemon answered %s: %s", errand_text(errand, "status"),
                       errand_text(errand, "message"));
}

static bool is_set(const Errand *errand, const char *setting)
{
    return cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(errand->reply, setting));
}

static bool ensure_pool(Import *import, Problem *problem)
{
    Courier *courier = &import->courier;
    const Errand *pool = &courier->errands[0];
    courier_add(courier, "get_event", import->event);
    if (!courier_ask(courier, problem))
        return false;
    if (has_status(pool, "unknown_event")) {
        courier_clear(courier);
        buffer_format(courier_add(courier, "set_event", import->event), ",\"codes\":true%s",
                      import->case_sensitive ? ",\"case_sensitive\":true" : "");
        if (!courier_ask(courier, problem))
            return false;
    }
    if (!check_ok(pool, problem))
        return false;
    if (!is_set(pool, "codes"))
        return problem_set(problem, "the event \"%s\" exists, and is not a code pool",
                           import->event);
    if (import->case_sensitive && !is_set(pool, "case_sensitive"))
        return problem_set(problem, "the pool \"%s\" ignores letter case, which cannot be changed",
                           import->event);
    return true;
}

/* Makes one request of `count` codes, and moves `code` past them. */
static void add_request(Import *import, const char **code, size_t count)
{
    Buffer *message = courier_add(&import->courier, "add_codes", import->event);
    for (size_t i = 0; i < count; i++, *code += strlen(*code) + 1) {
        buffer_add(message, i ? "," : ",\"codes\":[");
        json_add_string(message, *code);
    }
    buffer_add_char(message, ']');
}

static bool count_replies(Import *import, Problem *problem)
{
    for (size_t i = 0; i < import->courier.count; i++) {
        const Errand *errand = &import->courier.errands[i];
        if (!check_ok(errand, problem))
            return false;
        import->added += errand_number(errand, "added");
        import->duplicates += errand_number(errand, "duplicates");
        import->case_duplicates += errand_number(errand, "case_duplicates");
    }
    return true;
}

/* The next group goes only once the last is decided, so that a retry cannot be overtaken. */
static bool send_codes(Import *import, Problem *problem)
{
    const size_t total = import->file.count;
    const char *code = import->file.codes.bytes;
    bool shows_progress = stream_is_terminal(stderr);
    bool ok = import->has_begun = true;
    for (size_t sent = 0; ok && sent < total;) {
        if (shows_progress)
            fprintf(stderr, "\r%zu of %zu codes (%zu%%)", sent, total, 100 * sent / total);
        courier_clear(&import->courier);
        while (sent < total && import->courier.count < MAX_ERRANDS) {
            size_t count = MIN_OF(total - sent, MAX_ADDED_CODES);
            add_request(import, &code, count);
            sent += count;
        }
        ok = courier_ask(&import->courier, problem) && count_replies(import, problem);
    }
    if (shows_progress)
        fputs("\r" ERASE_REST_OF_LINE, stderr);
    return ok;
}

static bool print_summary(const Import *import, Problem *problem)
{
    if (import->courier.order_was_lost)
        command_warn("the pool was locked for a while, and some codes were added out of order");
    Buffer out = {0};
    buffer_format(&out, "%" PRId64 " added, %" PRId64 " duplicate%s", import->added,
                  import->duplicates, import->duplicates == 1 ? "" : "s");
    if (import->case_duplicates)
        buffer_format(&out, " (%" PRId64 " differed only by letter case)", import->case_duplicates);
    buffer_add_char(&out, '\n');
    bool ok = stream_print(&out, problem);
    buffer_free(&out);
    return ok;
}

static int run_import(const Invocation *invocation)
{
    const char *const *flags = invocation->flags;
    Import import = {invocation->operands[0], flags[FLAG_CASE_SENSITIVE]};
    const char *fault = value_check_name(span_of(import.event));
    if (fault)
        return command_fail("the event's name %s", fault);
    Problem problem;
    int64_t timeout_ms;
    bool ok = command_read_timeout(flags[FLAG_TIMEOUT], "30", &timeout_ms, &problem) &&
              read_codes(&import.file, invocation->operands[1], flags[FLAG_COLUMN], &problem) &&
              courier_open(&import.courier, &invocation->config->redis, timeout_ms, &problem) &&
              ensure_pool(&import, &problem) && send_codes(&import, &problem) &&
              print_summary(&import, &problem);
    courier_close(&import.courier);
    codefile_free(&import.file);
    if (ok)
        return EXIT_SUCCESS;
    return command_fail("%s; %s", problem.text,
                        import.has_begun ? "run this again to add what is missing"
                                         : "nothing was added");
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
    .flags[FLAG_TIMEOUT] = {"timeout", "SECONDS", "give up after this long without progress (30)"},
    .run = run_import,
};
