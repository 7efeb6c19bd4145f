#include "files/load/sender.h"

#include <stdlib.h>

#include "base/memory.h"
#include "files/row_counts.h"
#include "producer/request_words.h"
#include "terminal/command.h"
#include "terminal/stream.h"

#define GROUP_BYTES MIB

typedef struct {
    RowRequest request;
    const char *id; /* Unless it has its own. */
    bool may_try_again, needs_second_try;
    Op op;
    const char *refusal; /* A line to print, or NULL. */
} Sent;

typedef struct {
    RetryingClient *client;
    CheckedFile *checked;
    History *history;
    RowCounts statuses;
    size_t replayed_count, earlier_count, created_count;
    int exit_status;
    Arena arena;

    List group; /* Of Sent: the rows that are pushed together. */
    size_t group_bytes;
    Arena group_arena;
} Sender;

static void add_to_group(Sender *sender, Sent *row)
{
    Parsed parsed;
    const char *message = request_file_parse(&sender->checked->file, &row->request, row->id,
                                             &parsed, &sender->group_arena);
    buffer_add(client_add_message(sender->client, parsed.request.id), message);
    row->op = parsed.request.op;
    list_append(&sender->group, &sender->group_arena, row);
    sender->group_bytes += strlen(message);
}

static void add_row(Sender *sender, const RowRequest *read)
{
    Arena *arena = &sender->group_arena;
    Sent row = {*read, history_id_of(sender->history, arena, read),
                .may_try_again = !members_find(read->members, "id")};
    if (row.id) {
        row.request.members = members_copy(read->members, arena);
        add_to_group(sender, ARENA_CLONE(arena, row));
    } else {
        sender->earlier_count += read->row_count;
        history_note(sender->history, read, OUTCOME_NOT_SENT);
    }
}

/* The reply to `set_event` has no `created`, but an event's first change is its creation. */
static bool has_created_event(const Sent *row, const Answer *answer)
{
    if (row->op != OP_SET_EVENT)
        return member_is_true(answer->json, "created");
    return answer_has_status(answer, "ok") && member_number(answer->json, "last_change") == 1;
}

/* An `id_conflict` on an id that we made gets a second try. One that names a step does not: it
 * means that the `all` took effect earlier, and only its own id has been forgotten. */
static bool on_answer(const Answer *answer, void *context, Problem *problem)
{
    (void)problem;
    Sender *sender = context;
    Sent *row = sender->group.items[answer->index];
    row->needs_second_try = row->may_try_again && answer_has_status(answer, "id_conflict") &&
                            !member(answer->json, "step");
    if (row->needs_second_try)
        return true;
    const char *status = member_text(answer->json, "status");
    const size_t count = row->request.row_count;
    const int exit_status = answer_exit_status(answer);
    row_counts_add(&sender->statuses, &sender->arena, status, count);
    if (member_is_true(answer->json, "replayed"))
        sender->replayed_count += count;
    else
        sender->created_count += has_created_event(row, answer);
    sender->exit_status = MAX_OF(sender->exit_status, exit_status);
    if (exit_status != EXIT_TROUBLE)
        history_note(sender->history, &row->request,
                     exit_status == EXIT_SUCCESS ? OUTCOME_SUCCEEDED : OUTCOME_REFUSED);
    Arena *arena = &sender->group_arena;
    if (exit_status != EXIT_SUCCESS)
        row->refusal =
            arena_format(arena, "line %zu%s: %s: %s", row->request.line,
                         count > 1 ? arena_format(arena, " and %zu more", count - 1) : "", status,
                         member_text(answer->json, "message"));
    return true;
}

/* Prints the refusals in the file's order. The rows that need a second try are the next group. */
static bool ask(Sender *sender, Problem *problem)
{
    bool ok = client_ask(sender->client, on_answer, sender, problem);
    const List asked = sender->group;
    sender->group = (List){0};
    Buffer out = {0};
    EACH (Sent, row, asked) {
        if (row->refusal) {
            text_add_printable(&out, span_of(row->refusal));
            buffer_add_char(&out, '\n');
        } else if (ok && row->needs_second_try) {
            Parsed first;
            Arena *arena = &sender->group_arena;
            request_file_parse(&sender->checked->file, &row->request, row->id, &first, arena);
            *row = (Sent){row->request, row_id_with_spelling(arena, &first.request)};
            add_to_group(sender, row);
        }
    }
    if (out.length)
        stream_erase_progress();
    return stream_print(&out, problem) && ok;
}

/* The next group goes only once the last is decided, so that a retry cannot be overtaken. */
static bool send_groups(Sender *sender, Problem *problem)
{
    RowRequest next;
    bool ok = true;
    for (bool has_next = checked_file_next(sender->checked, &next); ok && has_next;) {
        stream_show_progress(sender->statuses.total + sender->earlier_count,
                             sender->checked->good_count, "rows");
        for (sender->group_bytes = 0; has_next && sender->group.count < MAX_PENDING_REQUESTS &&
                                      sender->group_bytes < GROUP_BYTES;) {
            add_row(sender, &next);
            has_next = checked_file_next(sender->checked, &next);
        }
        while (ok && sender->group.count)
            ok = ask(sender, problem);
        history_save_outcomes(sender->history);
        arena_free(&sender->group_arena);
    }
    stream_erase_progress();
    return ok;
}

static bool print_summary(Sender *sender, Problem *problem)
{
    const CheckedFile *checked = sender->checked;
    RowCounts *rows = &sender->statuses;
    row_counts_add(rows, &sender->arena, "succeeded earlier", sender->earlier_count);
    row_counts_add(rows, &sender->arena, "skipped as bad", checked->bad_count);
    row_counts_add(rows, &sender->arena, "left out by --where", checked->left_out_count);
    Buffer out = {0};
    buffer_format(&out, "%zu row%s%s", rows->total, plural(rows->total), rows->total ? ": " : "");
    row_counts_write(rows, &out);
    buffer_add_char(&out, '\n');
    if (sender->replayed_count)
        buffer_format(&out,
                      "%zu replayed: already decided, so they changed nothing now. "
                      "With --run NAME, rows without an id count again.\n",
                      sender->replayed_count);
    if (checked->may_create_events)
        buffer_format(&out, "%zu event%s created\n", sender->created_count,
                      plural(sender->created_count));
    if (sender->client->order_was_lost)
        buffer_add(&out, "An event was locked, so some rows were decided out of order.\n");
    return stream_print(&out, problem);
}

int sender_send(RetryingClient *client, CheckedFile *checked, History *history)
{
    Sender sender = {client, checked, history};
    sender.exit_status = checked->bad_count ? EXIT_REFUSED : EXIT_SUCCESS;
    Problem problem;
    bool ok = send_groups(&sender, &problem);
    ok &= print_summary(&sender, &problem);
    arena_free(&sender.arena);
    if (!ok)
        return command_fail("%s; run this again to send the rest", problem.text);
    if (checked->has_other_than_restocks || sender.replayed_count < checked->good_count)
        return sender.exit_status;
    command_fail("every row was a repeat, so nothing changed: if this is a new count or delivery, "
                 "name it with --run NAME, or give its rows new ids");
    return MAX_OF(sender.exit_status, EXIT_REFUSED);
}

int sender_show_first(CheckedFile *checked)
{
    RowRequest request;
    REQUIRE(checked_file_next(checked, &request));
    Buffer message = {0}, out = {0};
    const char *id = row_id_of(&checked->file.table.arena, checked->hash.name, &request);
    request_file_write(&message, &request, id, NULL);

    size_t row_count = checked->good_count + checked->bad_count + checked->left_out_count;
    buffer_format(&out, "%zu row%s checked, ", row_count, row_count == 1 ? " was" : "s were");
    if (checked->bad_count)
        buffer_format(&out, "%zu would be skipped as bad, ", checked->bad_count);
    if (checked->left_out_count)
        buffer_format(&out, "%zu would be left out by --where, ", checked->left_out_count);
    buffer_add(&out, "and nothing was sent. The first request would be:\n");
    stream_add_json(&out, buffer_text(&message));
    buffer_add_char(&out, '\n');
    buffer_free(&message);
    Problem problem;
    if (!stream_print(&out, &problem))
        return command_fail("%s", problem.text);
    return checked->bad_count ? EXIT_REFUSED : EXIT_SUCCESS;
}
