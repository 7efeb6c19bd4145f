#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "files/codefile.h"
#include "producer/client.h"
#include "protocol/json.h"
#include "protocol/value.h"
#include "terminal/command.h"
#include "terminal/stream.h"

enum {
    FLAG_CASE_SENSITIVE,
    FLAG_COLUMN,
    FLAG_WHERE,
    FLAG_AS_IS,
    FLAG_ENCODING,
    FLAG_EXPIRES,
    FLAG_TIMEOUT,
};

/* How many add_codes requests are pushed together. */
#define GROUP_SIZE 8

typedef struct {
    const char *event;
    bool case_sensitive;
    int64_t expires_ms; /* Or NONE. */
    CodeFile file;
    RetryingClient client;
    bool pool_exists;
    bool has_begun; /* Codes may have reached the queue. */
    int64_t added;
    int64_t duplicates;
    int64_t case_duplicates;
} Import;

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

static bool on_pool(const Answer *answer, void *context, Problem *problem)
{
    Import *import = context;
    import->pool_exists = !answer_has_status(answer, "unknown_event");
    if (!import->pool_exists)
        return true;
    if (!answer_check_ok(answer, problem))
        return false;
    if (!member_is_true(answer->json, "codes"))
        return problem_set(problem, "the event \"%s\" exists, and is not a code pool",
                           import->event);
    if (import->case_sensitive && !member_is_true(answer->json, "case_sensitive"))
        return problem_set(problem, "the pool \"%s\" ignores letter case, which cannot be changed",
                           import->event);
    return true;
}

static bool ensure_pool(Import *import, Problem *problem)
{
    RetryingClient *client = &import->client;
    buffer_add_char(client_add(client, "get_event", import->event), '}');
    if (!client_ask(client, on_pool, import, problem))
        return false;
    if (import->pool_exists)
        return true;
    buffer_format(client_add(client, "set_event", import->event), ",\"codes\":true%s}",
                  import->case_sensitive ? ",\"case_sensitive\":true" : "");
    return client_ask(client, on_pool, import, problem);
}

/* Makes one request of `count` codes, and moves `code` past them. */
static void add_request(Import *import, const char **code, size_t count)
{
    Buffer *message = client_add(&import->client, "add_codes", import->event);
    if (import->expires_ms != NONE)
        json_time(message, "expires_at", import->expires_ms);
    json_raw(message, "codes", "[");
    for (size_t i = 0; i < count; i++, *code += strlen(*code) + 1) {
        json_next(message);
        json_add_string(message, *code);
    }
    buffer_add(message, "]}");
}

static bool on_added(const Answer *answer, void *context, Problem *problem)
{
    Import *import = context;
    import->added += member_number(answer->json, "added");
    import->duplicates += member_number(answer->json, "duplicates");
    import->case_duplicates += member_number(answer->json, "case_duplicates");
    return answer_check_ok(answer, problem);
}

/* The next group goes only once the last is decided, so that a retry cannot be overtaken. */
static bool send_codes(Import *import, Problem *problem)
{
    const size_t total = import->file.count;
    const char *code = import->file.codes.bytes;
    bool ok = import->has_begun = true;
    for (size_t sent = 0; ok && sent < total;) {
        stream_show_progress(sent, total, "codes");
        while (sent < total && import->client.count < GROUP_SIZE) {
            size_t count = MIN_OF(total - sent, MAX_ADDED_CODES);
            add_request(import, &code, count);
            sent += count;
        }
        ok = client_ask(&import->client, on_added, import, problem);
    }
    stream_erase_progress();
    return ok;
}

static bool print_summary(const Import *import, Problem *problem)
{
    Buffer out = {0};
    buffer_format(&out, "%" PRId64 " added, %" PRId64 " duplicate%s", import->added,
                  import->duplicates, plural((uint64_t)import->duplicates));
    if (import->case_duplicates)
        buffer_format(&out, " (%" PRId64 " differed only by letter case)", import->case_duplicates);
    const CodeFile *file = &import->file;
    if (file->spent.total) {
        buffer_format(&out, ", %zu left out as not free (", file->spent.total);
        row_counts_write(&file->spent, &out);
        buffer_add_char(&out, ')');
    }
    if (file->table.left_out_count)
        buffer_format(&out, ", %zu left out by --where", file->table.left_out_count);
    buffer_add_char(&out, '\n');
    if (import->client.order_was_lost)
        buffer_add(&out, "The pool was locked, so some codes were added out of order.\n");
    return stream_print(&out, problem);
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
    Import import = {invocation->operands[0], flags[FLAG_CASE_SENSITIVE]};
    const char *fault = value_check_name(span_of(import.event));
    if (fault)
        return command_fail("the event's name %s", fault);
    Problem problem;
    int64_t timeout_ms;
    if (!command_read_timeout(flags[FLAG_TIMEOUT], "30", &timeout_ms, &problem) ||
        !read_expiry(flags, &import.expires_ms, &problem))
        return command_fail("%s", problem.text);

    client_init(&import.client, &invocation->config->redis, timeout_ms);
    bool ok = read_codes(&import.file, invocation, &problem) &&
              producer_connect(&import.client.producer, &problem) &&
              ensure_pool(&import, &problem) && send_codes(&import, &problem) &&
              print_summary(&import, &problem);
    client_close(&import.client);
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
    .flags[FLAG_WHERE] = {"where", "COLUMN=VALUES", "add only the rows with one of these values"},
    .flags[FLAG_AS_IS] = {"as-is", NULL, "the doubtful cells are meant"},
    .flags[FLAG_ENCODING] = {"encoding", "NAME", "read the file in this encoding"},
    .flags[FLAG_EXPIRES] = {"expires", "TIME", "let these codes expire then"},
    .flags[FLAG_TIMEOUT] = {"timeout", "SECONDS", "give up after this long without progress (30)"},
    .run = import_main,
};
