/* The daemon's `erase` clears one event in the database. This finds the events, and clears Redis:
 *
 *   1. Find the events, and the tickets that the user has passed on.
 *   2. Delete their notices, now: after step 3, a second run could not find those tickets.
 *   3. Have the daemon erase the user from each event.
 *   4. Wait for the notices that a daemon may have read before that.
 *   5. Delete their notices again, and their rejected messages. */
#include <inttypes.h>
#include <stdlib.h>
#include <uv.h>

#include "base/memory.h"
#include "producer/client.h"
#include "producer/entries.h"
#include "producer/rejections.h"
#include "protocol/json.h"
#include "queue/keys.h"
#include "reports/command_sql.h"
#include "reports/personal_data.h"
#include "terminal/command.h"
#include "terminal/stream.h"

#define POLL_MS 100

enum {
    FLAG_CANCEL,
    FLAG_WITHDRAW,
    FLAG_TIMEOUT,
};

typedef struct {
    bool cancels, withdraws;
    PersonalData personal;
    RetryingClient client;
    EntryPage page;
    int64_t registration_count, event_count, notice_count, rejected_count;
} Erasure;

static bool delete_notices(Erasure *erasure, Problem *problem)
{
    Producer *producer = &erasure->client.producer;
    const char *before_id = NULL;
    do {
        if (!entries_read_before(producer, KEY_NOTICES, before_id, &erasure->page, problem))
            return false;
        EACH (const Entry, entry, erasure->page.entries) {
            before_id = entry->id;
            if (!personal_data_is_in_notice(&erasure->personal, entry->json))
                continue;
            if (!entries_delete(producer, KEY_NOTICES, entry, problem))
                return false;
            erasure->notice_count++;
        }
    } while (erasure->page.entries.count);
    return true;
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
        if (erasure->withdraws)
            json_boolean(message, "withdraw", true);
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

static bool delete_rejected(Erasure *erasure, Problem *problem)
{
    Producer *producer = &erasure->client.producer;
    if (!entries_read_rejected(producer, &erasure->page, problem))
        return false;
    EACH (const Entry, entry, erasure->page.entries) {
        if (!rejection_names_user(entry->json, erasure->personal.user.folded))
            continue;
        if (!entries_delete_rejected(producer, entry, problem))
            return false;
        erasure->rejected_count++;
    }
    return true;
}

static void add_count(Buffer *out, int64_t count, const char *thing, const char *after)
{
    buffer_format(out, "%" PRId64 " %s%s%s", count, thing, count == 1 ? "" : "s", after);
}

/* They are named because nothing else leads to them once their user is gone. */
static void add_left_in_line(Buffer *out, List in_line)
{
    if (in_line.count)
        add_count(out, in_line.count, "registration",
                  " left in line, which --withdraw would have taken out:\n");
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
    if (!erasure->cancels && !erasure->withdraws)
        add_left_in_line(&out, erasure->personal.in_line);
    bool ok = stream_print(&out, problem);
    buffer_free(&out);
    return ok;
}

static bool erase(Erasure *erasure, const DatabaseConfig *config, Problem *problem)
{
    /* A replica could lack the user's latest rows. */
    Session session;
    if (!command_sql_open(&session, config, SESSION_WRITER, problem))
        return false;
    erasure->personal.mysql = session.mysql;
    Problem cause;
    bool ok = personal_data_find(&erasure->personal, &cause) && delete_notices(erasure, &cause) &&
              erase_from_events(erasure, &cause) && wait_for_daemon(erasure, &cause) &&
              delete_notices(erasure, &cause) && delete_rejected(erasure, &cause);
    mysql_close(session.mysql);
    return ok || problem_set(problem, "%s; run this again to erase the rest", cause.text);
}

static int erase_main(const Invocation *invocation)
{
    Problem problem;
    int64_t timeout_ms;
    if (!command_read_timeout(invocation->flags[FLAG_TIMEOUT], "30", &timeout_ms, &problem))
        return command_fail("%s", problem.text);

    Erasure erasure = {.cancels = invocation->flags[FLAG_CANCEL],
                       .withdraws = invocation->flags[FLAG_WITHDRAW]};
    if (erasure.cancels && erasure.withdraws)
        return command_fail("erase takes only one of --cancel and --withdraw");
    client_init(&erasure.client, &invocation->config->redis, timeout_ms);
    bool ok = personal_data_set_user(&erasure.personal, invocation->operands[0], &problem) &&
              erase(&erasure, &invocation->config->database, &problem) &&
              print_summary(&erasure, &problem);
    client_close(&erasure.client);
    entries_free(&erasure.page);
    arena_free(&erasure.personal.arena);
    return ok ? EXIT_SUCCESS : command_fail("%s", problem.text);
}

const Command ERASE_COMMAND = {
    .name = "erase",
    .operands = "USER",
    .summary = "Remove a user and their data from every event, and from Redis",
    .details = "Their registrations stay, unless --cancel or --withdraw. This cannot be undone.",
    .least_operands = 1,
    .most_operands = 1,
    .flags[FLAG_CANCEL] = {"cancel", NULL, "also cancel the registrations that they still have"},
    .flags[FLAG_WITHDRAW] = {"withdraw", NULL, "also cancel those that are not confirmed"},
    .flags[FLAG_TIMEOUT] = {"timeout", "SECONDS", "give up after this long without progress (30)"},
    .run = erase_main,
};
