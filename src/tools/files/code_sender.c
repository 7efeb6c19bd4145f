#include "files/code_sender.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "protocol/json.h"
#include "rules/limits.h"
#include "terminal/command.h"
#include "terminal/stream.h"

/* How many add_codes requests are pushed together. */
#define GROUP_SIZE 8

typedef struct {
    RetryingClient *client;
    const CodeFile *file;
    PoolOptions pool;
    bool pool_exists;
    int64_t added, duplicates, case_duplicates;
} Import;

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
                           import->pool.event);
    if (import->pool.case_sensitive && !member_is_true(answer->json, "case_sensitive"))
        return problem_set(problem, "the pool \"%s\" ignores letter case, which cannot be changed",
                           import->pool.event);
    return true;
}

static bool ensure_pool(Import *import, Problem *problem)
{
    RetryingClient *client = import->client;
    buffer_add_char(client_add(client, "get_event", import->pool.event), '}');
    if (!client_ask(client, on_pool, import, problem))
        return false;
    if (import->pool_exists)
        return true;
    buffer_format(client_add(client, "set_event", import->pool.event), ",\"codes\":true%s}",
                  import->pool.case_sensitive ? ",\"case_sensitive\":true" : "");
    return client_ask(client, on_pool, import, problem);
}

/* Makes one request of `count` codes, and moves `code` past them. */
static void add_request(Import *import, const char **code, size_t count)
{
    Buffer *message = client_add(import->client, "add_codes", import->pool.event);
    if (import->pool.expires_ms != NONE)
        json_time(message, "expires_at", import->pool.expires_ms);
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
    const size_t total = import->file->count;
    const char *code = import->file->codes.bytes;
    bool ok = true;
    for (size_t sent = 0; ok && sent < total;) {
        stream_show_progress(sent, total, "codes");
        while (sent < total && import->client->count < GROUP_SIZE) {
            size_t count = MIN_OF(total - sent, MAX_ADDED_CODES);
            add_request(import, &code, count);
            sent += count;
        }
        ok = client_ask(import->client, on_added, import, problem);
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
    const CodeFile *file = import->file;
    if (file->spent.total) {
        buffer_format(&out, ", %zu left out as not free (", file->spent.total);
        row_counts_write(&file->spent, &out);
        buffer_add_char(&out, ')');
    }
    if (file->table.left_out_count)
        buffer_format(&out, ", %zu left out by --where", file->table.left_out_count);
    buffer_add_char(&out, '\n');
    if (import->client->order_was_lost)
        buffer_add(&out, "The pool was locked, so some codes were added out of order.\n");
    return stream_print(&out, problem);
}

int code_sender_send(RetryingClient *client, const CodeFile *file, PoolOptions pool)
{
    Import import = {client, file, pool};
    Problem problem;
    if (!producer_connect(&client->producer, &problem) || !ensure_pool(&import, &problem))
        return command_fail("%s; nothing was added", problem.text);
    if (!send_codes(&import, &problem) || !print_summary(&import, &problem))
        return command_fail("%s; run this again to add what is missing", problem.text);
    return EXIT_SUCCESS;
}
