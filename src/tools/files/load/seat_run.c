#include "files/load/seat_run.h"

#include <ctype.h>
#include <stdlib.h>

#include "producer/request_words.h"
#include "rules/fields.h"

#define MAX_NUMBER_DIGITS 18

/* A label like 12, K12 or 12a, split around its last number. */
typedef struct {
    Span prefix;
    int64_t number;
    const char *suffix;
} Numbered;

static bool read_numbered(const char *text, Numbered *label)
{
    size_t end = strlen(text);
    while (end && !isdigit((uint8_t)text[end - 1]))
        end--;
    size_t start = end;
    while (start && end - start < MAX_NUMBER_DIGITS && isdigit((uint8_t)text[start - 1]))
        start--;
    *label = (Numbered){{text, start}, strtoll(text + start, NULL, 10), text + end};
    return start < end;
}

/* Whether the seat is next to the run's last. If so, it sets the run's step. */
static bool follows(SeatRun *run, const char *label)
{
    Numbered last, next;
    if (!read_numbered(run->last_label, &last) || !read_numbered(label, &next))
        return true;
    int64_t step = next.number - last.number;
    if (last.prefix.length != next.prefix.length ||
        memcmp(last.prefix.bytes, next.prefix.bytes, last.prefix.length) != 0)
        return false;
    /* 12a stands beside 12b and 12, and in a row without a 13 it stands beside 14. */
    if (strcmp(last.suffix, next.suffix) != 0)
        return llabs(step) <= (*last.suffix && *next.suffix ? 1 : 2);
    if (llabs(step) != 1 || step == -run->step)
        return false;
    run->step = step;
    return true;
}

bool seat_run_add(SeatRun *run, const RowRequest *row)
{
    RowRequest *request = &run->request;
    if (!request->row_count) {
        *request = (RowRequest){row->line, members_copy(row->members, &run->arena)};
    } else if (request->row_count == (size_t)FIELDS[FIELD_LABELS].most ||
               row_hash_without(request, "labels") != row_hash_without(row, "labels") ||
               !follows(run, row->label->text)) {
        return false;
    }
    buffer_format(&run->labels, "%s%s", request->row_count++ ? "," : "[", row->label->json);
    run->last_label = arena_copy_text(&run->arena, row->label->text);
    return true;
}

RowRequest seat_run_finish(SeatRun *run)
{
    buffer_add_char(&run->labels, ']');
    members_replace(&run->request.members, &run->arena, "labels", buffer_text(&run->labels));
    return run->request;
}

void seat_run_clear(SeatRun *run)
{
    buffer_free(&run->labels);
    arena_free(&run->arena);
    *run = (SeatRun){0};
}
