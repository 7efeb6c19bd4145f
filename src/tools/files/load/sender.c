#include "files/load/sender.h"

#include "base/memory.h"
#include "producer/request_words.h"
#include "terminal/command.h"
#include "terminal/stream.h"

#define GROUP_BYTES MIB

typedef struct {
    RowRequest request;
    const char *id; /* Of its first try, unless it has its own. */
    bool needs_second_try;
} Sent;

/* Rows that are pushed together. */
typedef struct {
    RetryingClient *client;
    Outcomes *outcomes;
    List rows; /* Of Sent. */
    size_t bytes;
    Arena arena;
} Group;

static void add_message(Group *group, const RowRequest *request, const char *id)
{
    RetryingClient *client = group->client;
    Arena arena = {0};
    Buffer message = {0};
    Parsed parsed;
    request_file_parse(&parsed, &arena, &message, request, id, client);
    group->outcomes->lines[client->count] = request->line;
    group->outcomes->row_counts[client->count] = request->row_count;
    buffer_add(client_add_message(client, parsed.request.id), buffer_text(&message));
    group->bytes += message.length;
    buffer_free(&message);
    arena_free(&arena);
}

static void add_row(Group *group, const RowRequest *read, const char *id)
{
    Arena *arena = &group->arena;
    Sent *row = ARENA_NEW(arena, Sent);
    *row = (Sent){{read->line, members_copy(read->members, arena), read->row_count}, id};
    list_append(&group->rows, arena, row);
    add_message(group, &row->request, id);
}

/* An `id_conflict` on an id that we made gets a second try. One that names a step does not: it
 * means that the `all` took effect earlier, and only its own id has been forgotten. */
static bool on_first_answer(const Answer *answer, void *context, Problem *problem)
{
    Group *group = context;
    Sent *row = group->rows.items[answer->index];
    row->needs_second_try = answer_has_status(answer, "id_conflict") &&
                            !cJSON_HasObjectItem(answer->json, "step") &&
                            !members_find(row->request.members, "id");
    return row->needs_second_try || outcomes_count(answer, group->outcomes, problem);
}

static void add_second_try(Group *group, const Sent *row)
{
    Arena arena = {0};
    Buffer message = {0};
    Parsed first;
    request_file_parse(&first, &arena, &message, &row->request, row->id, group->client);
    add_message(group, &row->request, row_id_with_spelling(&arena, &first.request));
    buffer_free(&message);
    arena_free(&arena);
}

static bool ask(Group *group, AnswerVisitor visit, void *context, Problem *problem)
{
    bool ok = client_ask(group->client, visit, context, problem);
    return outcomes_print_refusals(group->outcomes, problem) && ok;
}

static bool send_group(Group *group, Problem *problem)
{
    if (!ask(group, on_first_answer, group, problem))
        return false;
    EACH (const Sent, row, group->rows)
        if (row->needs_second_try)
            add_second_try(group, row);
    return !group->client->count || ask(group, outcomes_count, group->outcomes, problem);
}

/* The next group goes only once the last is decided, so that a retry cannot be overtaken. */
bool sender_send(RetryingClient *client, const CheckedFile *checked, Outcomes *outcomes,
                 Problem *problem)
{
    JoinedFile file;
    joined_file_open(&file, checked);
    RowRequest next;
    size_t number = 0;
    bool ok = true;
    for (bool has_next = joined_file_next(&file, &next); ok && has_next;) {
        stream_show_progress(outcomes->row_count, checked->good_count, "rows");
        Group group = {client, outcomes};
        while (has_next && client->count < MAX_PENDING_REQUESTS && group.bytes < GROUP_BYTES) {
            add_row(&group, &next, row_id(&group.arena, &checked->hash, ++number));
            has_next = joined_file_next(&file, &next);
        }
        ok = send_group(&group, problem);
        arena_free(&group.arena);
    }
    joined_file_close(&file);
    stream_erase_progress();
    if (client->order_was_lost)
        command_warn("an event was locked for a while, so some rows were decided out of order");
    return outcomes_print_counts(outcomes, problem) && ok;
}
