#include "files/load/outcomes.h"

#include <stdlib.h>

#include "base/memory.h"
#include "terminal/stream.h"

typedef struct {
    const char *status;
    size_t count;
} StatusCount;

static StatusCount *count_of(Outcomes *outcomes, const char *status)
{
    EACH (StatusCount, known, outcomes->statuses)
        if (strcmp(known->status, status) == 0)
            return known;
    StatusCount *added = ARENA_NEW(&outcomes->arena, StatusCount);
    added->status = arena_copy_text(&outcomes->arena, status);
    list_append(&outcomes->statuses, &outcomes->arena, added);
    return added;
}

bool outcomes_count(const Answer *answer, void *context, Problem *problem)
{
    (void)problem;
    Outcomes *outcomes = context;
    const char *status = member_text(answer->json, "status");
    int exit_status = answer_exit_status(answer);
    size_t row_count = outcomes->row_counts[answer->index];
    count_of(outcomes, status)->count += row_count;
    outcomes->row_count += row_count;
    outcomes->replayed_count += member_is_true(answer->json, "replayed") ? row_count : 0;
    outcomes->exit_status = MAX_OF(outcomes->exit_status, exit_status);
    if (exit_status != EXIT_SUCCESS) {
        Buffer *refusal = &outcomes->refusals[answer->index];
        buffer_format(refusal, "line %zu", outcomes->lines[answer->index]);
        if (row_count > 1)
            buffer_format(refusal, " and %zu more", row_count - 1);
        buffer_format(refusal, ": %s: ", status);
        text_add_printable(refusal, span_of(member_text(answer->json, "message")));
        buffer_add_char(refusal, '\n');
    }
    return true;
}

bool outcomes_print_refusals(Outcomes *outcomes, Problem *problem)
{
    Buffer out = {0};
    for (size_t i = 0; i < MAX_PENDING_REQUESTS; i++) {
        if (outcomes->refusals[i].length)
            buffer_add(&out, buffer_text(&outcomes->refusals[i]));
        buffer_free(&outcomes->refusals[i]);
    }
    if (out.length)
        stream_erase_progress();
    bool ok = stream_print(&out, problem);
    buffer_free(&out);
    return ok;
}

bool outcomes_print_counts(const Outcomes *outcomes, Problem *problem)
{
    Buffer out = {0};
    size_t row_count = outcomes->row_count + outcomes->skipped_count;
    buffer_format(&out, "%zu row%s", row_count, row_count == 1 ? "" : "s");
    EACH (const StatusCount, one, outcomes->statuses)
        buffer_format(&out, "%s %zu %s", one_index ? "," : ":", one->count, one->status);
    if (outcomes->skipped_count)
        buffer_format(&out, "%s %zu skipped as bad", outcomes->statuses.count ? "," : ":",
                      outcomes->skipped_count);
    buffer_add_char(&out, '\n');
    if (outcomes->replayed_count)
        buffer_format(&out,
                      "%zu replayed: already decided, so they changed nothing now. "
                      "With --run NAME, rows without an id count again.\n",
                      outcomes->replayed_count);
    bool ok = stream_print(&out, problem);
    buffer_free(&out);
    return ok;
}

void outcomes_free(Outcomes *outcomes)
{
    arena_free(&outcomes->arena);
}
