#include "files/load/seat_run.h"

#include <ctype.h>
#include <stdlib.h>

#include "producer/request_words.h"
#include "rules/fields.h"

#define MAX_NUMBER_DIGITS 18

/* A label like 12 or K12. */
typedef struct {
    Span prefix;
    int64_t number;
} Numbered;

static bool read_numbered(const char *json, Numbered *label)
{
    size_t quote = *json == '"';
    size_t end = strlen(json) - quote, start = end;
    while (start > quote && end - start < MAX_NUMBER_DIGITS && isdigit((uint8_t)json[start - 1]))
        start--;
    *label = (Numbered){{json + quote, start - quote}, strtoll(json + start, NULL, 10)};
    return start < end;
}

/* Sets the run's step if it does. Labels without numbers, like 12a, never skip. */
static bool follows(SeatRun *run, const char *label)
{
    Numbered last, next;
    if (!read_numbered(run->last_label, &last) || !read_numbered(label, &next))
        return true;
    int64_t step = next.number - last.number;
    if (last.prefix.length != next.prefix.length ||
        memcmp(last.prefix.bytes, next.prefix.bytes, last.prefix.length) != 0 || llabs(step) != 1 ||
        step == -run->step)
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
               !follows(run, row->label)) {
        return false;
    }
    buffer_format(&run->labels, "%s%s", request->row_count++ ? "," : "[", row->label);
    run->last_label = arena_copy_text(&run->arena, row->label);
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
