/* The daemon's `erase` clears one event in the database. This finds the events, and clears Redis:
 *
 *   1. Find the events and the registrations that know the user.
 *   2. Delete their notices, now: after step 3, a second run could not find them all.
 *   3. Have the daemon erase the user from each event.
 *   4. Wait for the notices that a daemon may have read before that.
 *   5. Delete their notices again, and their rejected messages. */
#include "admin/user_erasure.h"

#include <inttypes.h>
#include <uv.h>

#include "base/memory.h"
#include "producer/client.h"
#include "producer/entries.h"
#include "protocol/json.h"
#include "queue/keys.h"
#include "reports/command_sql.h"
#include "reports/personal_data.h"
#include "terminal/stream.h"

#define POLL_MS 100

typedef struct {
    bool cancels, leaves_in_line;
    PersonalData personal;
    RetryingClient client;
    int64_t registration_count, event_count, notice_count, rejected_count;
} Erasure;

static bool delete_notice(const Entry *entry, void *context, Problem *problem)
{
    Erasure *erasure = context;
    if (!personal_data_is_in_notice(&erasure->personal, entry->json))
        return true;
    erasure->notice_count++;
    return entries_delete(&erasure->client.producer, KEY_NOTICES, entry, problem);
}

static bool on_erased(const Answer *answer, void *context, Problem *problem)
{
    Erasure *erasure = context;
    erasure->registration_count += member_number(answer->json, "erased");
    erasure->event_count += member_number(answer->json, "erased") > 0;
    return answer_has_status(answer, "unknown_event") || answer_check_ok(answer, problem);
}

static bool erase_from_events(Erasure *erasure, Problem *problem)
{
    RetryingClient *client = &erasure->client;
    EACH (const EventWithUser, event, erasure->personal.events) {
        if (!event->name)
            continue;
        Buffer *message = client_add(client, "erase", event->name);
        json_text(message, "user", erasure->personal.user.spelling);
        json_boolean(message, "cancel", erasure->cancels);
        if (erasure->leaves_in_line)
            json_boolean(message, "withdraw", false);
        buffer_add_char(message, '}');
        if (client->count == MAX_PENDING_REQUESTS &&
            !client_ask(client, on_erased, erasure, problem))
            return false;
    }
    return client_ask(client, on_erased, erasure, problem);
}

static bool wait_for_daemon(Erasure *erasure, Problem *problem)
{
    const char *queue = erasure->client.producer.config->prefix;
    if (!personal_data_mark_notices(&erasure->personal, queue, problem))
        return false;
    int64_t least = INT64_MAX;
    for (int64_t idle_ms = 0; idle_ms < erasure->client.patience_ms; idle_ms += POLL_MS) {
        int64_t count;
        if (!personal_data_count_pending(&erasure->personal, queue, &count, problem))
            return false;
        if (!count)
            return true;
        idle_ms = count < least ? 0 : idle_ms;
        least = MIN_OF(least, count);
        uv_sleep(POLL_MS);
    }
    return problem_set(problem, "no daemon is delivering the user's notices, or clearing away a "
                                "deleted event of theirs");
}

static bool delete_rejected(const Entry *entry, void *context, Problem *problem)
{
    Erasure *erasure = context;
    erasure->rejected_count++;
    return entries_delete_rejected(&erasure->client.producer, entry, problem);
}

static void add_count(Buffer *out, int64_t count, const char *thing, const char *after)
{
    buffer_format(out, "%" PRId64 " %s%s%s", count, thing, plural(count), after);
}

/* Lists the registrations that still wait, since a search by user no longer finds them. */
static void add_left_in_line(Buffer *out, List in_line)
{
    if (in_line.count)
        add_count(out, in_line.count, "registration", " left in line:\n");
    EACH (const char, description, in_line) {
        buffer_add(out, "  ");
        text_add_printable(out, span_of(description));
        buffer_add_char(out, '\n');
    }
}

static bool print_summary(const Erasure *erasure, Problem *problem)
{
    Buffer out = {0};
    add_count(&out, erasure->registration_count, "registration", " erased in ");
    add_count(&out, erasure->event_count, "event", "; ");
    add_count(&out, erasure->notice_count, "notice", " and ");
    add_count(&out, erasure->rejected_count, "rejected message", " deleted\n");
    if (erasure->leaves_in_line)
        add_left_in_line(&out, erasure->personal.in_line);
    return stream_print(&out, problem);
}

static bool erase(Erasure *erasure, const DatabaseConfig *config, Problem *problem)
{
    /* A replica could lack the user's latest rows. */
    Session session;
    if (!command_sql_open(&session, config, SESSION_WRITER, problem))
        return false;
    erasure->personal.mysql = session.mysql;
    Producer *producer = &erasure->client.producer;
    const char *user = erasure->personal.user.folded;
    Problem cause;
    bool ok = personal_data_find(&erasure->personal, &cause) &&
              entries_visit(producer, KEY_NOTICES, delete_notice, erasure, &cause) &&
              erase_from_events(erasure, &cause) && wait_for_daemon(erasure, &cause) &&
              entries_visit(producer, KEY_NOTICES, delete_notice, erasure, &cause) &&
              entries_visit_rejected(producer, user, delete_rejected, erasure, &cause);
    mysql_close(session.mysql);
    return ok || problem_set(problem, "%s; run this again to erase the rest", cause.text);
}

bool user_erasure_run(const Config *config, const EraseOptions *options, Problem *problem)
{
    Erasure erasure = {options->cancels, options->leaves_in_line};
    client_init(&erasure.client, &config->redis, options->patience_ms);
    bool ok = personal_data_set_user(&erasure.personal, options->user, problem) &&
              erase(&erasure, &config->database, problem) && print_summary(&erasure, problem);
    client_close(&erasure.client);
    arena_free(&erasure.personal.arena);
    return ok;
}
