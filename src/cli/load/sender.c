#include "cli/load/sender.h"

#include "base/memory.h"
#include "cli/command.h"
#include "cli/request_words.h"
#include "cli/stream.h"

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
    buffer_add(client_add_message(client, parsed.request.id), buffer_text(&message));
    group->bytes += message.length;
    buffer_free(&message);
    arena_free(&arena);
}

static void add_next_row(Group *group, RequestFile *file, const char *id)
{
    RowRequest read;
    Problem none;
    REQUIRE(request_file_next(file, &read, &none) == RECORD_READ);
    Arena *arena = &group->arena;
    Sent *row = ARENA_NEW(arena, Sent);
    *row = (Sent){{read.line}, id};
    EACH (const Member, member, read.members)
        members_append(&row->request.members, arena, arena_copy_text(arena, member->name),
                       arena_copy_text(arena, member->json));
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
bool sender_send(RetryingClient *client, RequestFile *file, size_t row_count, const LoadHash *hash,
                 Outcomes *outcomes, Problem *problem)
{
    bool ok = true;
    for (size_t sent = 0; ok && sent < row_count;) {
        stream_show_progress(sent, row_count, "rows");
        Group group = {client, outcomes};
        while (sent < row_count && client->count < MAX_PENDING_REQUESTS &&
               group.bytes < GROUP_BYTES)
            add_next_row(&group, file, row_id(&group.arena, hash, ++sent));
        ok = send_group(&group, problem);
        arena_free(&group.arena);
    }
    stream_erase_progress();
    if (client->order_was_lost)
        command_warn("an event was locked for a while, so some rows were decided out of order");
    return outcomes_print_counts(outcomes, problem) && ok;
}
