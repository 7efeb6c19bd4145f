#include "files/load/repeats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

#include "producer/request_words.h"
#include "rules/fields.h"

/* What an earlier row said. */
typedef struct {
    size_t line; /* 0 if none did. */
    int64_t value;
} Earlier;

static Earlier *find_earlier(Repeats *repeats, Map *map, const char *key)
{
    Earlier *earlier = map_get(map, key);
    if (!earlier) {
        earlier = ARENA_NEW(&repeats->arena, Earlier);
        *map_slot(map, &repeats->arena, arena_copy_text(&repeats->arena, key)) = earlier;
    }
    return earlier;
}

/* The rows that count one item, with no other row about it between them. With a sale or a delivery
 * between them, two counts are a history. */
typedef struct {
    size_t line; /* The first. */
    Numbers good_lines;
    uint64_t id_hash;
    uint64_t others_hash; /* Of its other fields. */
    const Field *field;
    int64_t total;
    bool is_step;
} StockTake;

/* NULL unless it is a stock take. */
static const Field *count_of(const Request *part, int64_t *count)
{
    FieldSet stated = part->stated & (FIELD(ON_HAND) | FIELD(ON_SHELF));
    if (!stated)
        return NULL;
    const Field *field = &FIELDS[fields_first(stated)];
    *count = *(const int64_t *)field_member(field, part);
    return field;
}

static void note_sum(Repeats *repeats, StockTake *take, size_t line)
{
    *map_slot(&repeats->sums, &repeats->arena, arena_format(&repeats->arena, "%zu", line)) = take;
    repeats->has_sums = true;
}

static bool add_up(Repeats *repeats, StockTake *take, const StockTake *more, const char *item,
                   Problem *problem)
{
    if (more->field != take->field || more->others_hash != take->others_hash)
        return problem_set(problem,
                           "line %zu: \"%s\" is also counted on line %zu, but their other fields "
                           "differ, so --sum cannot add them up",
                           more->line, item, take->line);
    if (more->total > take->field->most - take->total)
        return problem_set(problem, "line %zu: the counts of \"%s\" add up to more than %" PRId64,
                           more->line, item, take->field->most);
    take->total += more->total;
    if (take->good_lines.count == 1)
        note_sum(repeats, take, take->line);
    note_sum(repeats, take, more->line);
    return true;
}

static bool check_count(Repeats *repeats, const RowRequest *row, const Request *part, bool is_step,
                        Numbers *also_bad, Problem *problem)
{
    StockTake *take = map_get(&repeats->counts, part->event);
    StockTake this = {row->line, .is_step = is_step};
    this.field = count_of(part, &this.total);
    if (!this.field) {
        if (take)
            *map_slot(&repeats->counts, &repeats->arena, part->event) = NULL;
        return true;
    }
    this.id_hash = XXH3_64bits(part->id, strlen(part->id));
    this.others_hash = row_hash_without(row, this.field->name);
    if (!take) {
        take = ARENA_CLONE(&repeats->arena, this);
        *map_slot(&repeats->counts, &repeats->arena,
                  arena_copy_text(&repeats->arena, part->event)) = take;
    } else if (repeats->adds_up && !take->is_step && !is_step) {
        if (!add_up(repeats, take, &this, part->event, problem))
            return false;
    } else if (this.id_hash != take->id_hash) { /* With one id, they are one count. */
        if (!repeats->adds_up) {
            *also_bad = take->good_lines;
            take->good_lines = (Numbers){0};
        }
        return problem_set(problem,
                           "line %zu: \"%s\" is also counted on line %zu, and only the last count "
                           "would stand: give each item one row%s",
                           row->line, part->event, take->line,
                           take->is_step || is_step ? "" : ", or add them up with --sum");
    }
    numbers_append(&take->good_lines, &repeats->arena, (int64_t)row->line);
    return true;
}

bool repeats_apply_sum(const Repeats *repeats, RowRequest *row, Arena *arena)
{
    const StockTake *take =
        repeats->has_sums ? map_get(&repeats->sums, arena_format(arena, "%zu", row->line)) : NULL;
    if (!take)
        return true;
    members_replace(&row->members, arena, take->field->name,
                    arena_format(arena, "\"%" PRId64 "\"", take->total));
    row->row_count = take->good_lines.count;
    return row->line == take->line;
}

/* An event's or an option's settings, as one row states them. */
typedef struct {
    const char *owner;
    const EventSetting *table;
    const int64_t *values;
    int count;
} Stated;

static void note_values(Repeats *repeats, Stated stated, size_t line, Arena *scratch)
{
    for (int i = 0; i < stated.count; i++) {
        if (stated.values[i] == UNSTATED)
            continue;
        const char *key = arena_format(scratch, "%s: %s", stated.owner, stated.table[i].name);
        Earlier *earlier = find_earlier(repeats, &repeats->settings, key);
        if (earlier->line && earlier->value != stated.values[i]) {
            if (!repeats->replaced_settings.count)
                repeats->first_replaced_line = earlier->line;
            doubt_note(&repeats->replaced_settings, line, span_of(key));
        }
        *earlier = (Earlier){line, stated.values[i]};
    }
}

static void note_settings(Repeats *repeats, const Request *part, size_t line, Arena *scratch)
{
    const EventSettings *settings = part->rare->settings;
    if (settings)
        note_values(repeats,
                    (Stated){part->event, EVENT_SETTINGS, settings->values, EVENT_SETTING_COUNT},
                    line, scratch);
    EACH (const OptionChange, option, part->rare->option_changes)
        note_values(repeats,
                    (Stated){arena_format(scratch, "%s, option %s", part->event, option->name),
                             OPTION_SETTINGS, option->settings.values, OPTION_SETTING_COUNT},
                    line, scratch);
}

static void note_run(Repeats *repeats, const Request *part, size_t line, Doubt *lone,
                     Arena *scratch)
{
    const RareFields *run = part->rare;
    if (run->after)
        return;
    int64_t size = run->labels.count ? run->labels.count : llabs(run->to - run->from) + 1;
    Earlier *last = find_earlier(repeats, &repeats->seat_rows,
                                 arena_format(scratch, "%s\n%s", part->event, run->row));
    if (size == 1 && last->value == 1)
        doubt_note(lone, line, span_of(run->row));
    last->value = size;
}

void repeats_note_joined_run(Repeats *repeats, const Request *request, size_t line)
{
    Arena scratch = {0};
    note_run(repeats, request, line, &repeats->lone_labels, &scratch);
    arena_free(&scratch);
}

/* The daemon would refuse its whole run. */
static bool check_seat(Repeats *repeats, const Request *part, size_t line, Arena *scratch,
                       Problem *problem)
{
    const char *seat =
        arena_format(scratch, "%s-%s", part->rare->row ? part->rare->row : part->rare->after, (char *)part->rare->labels.items[0]);
    Earlier *earlier =
        find_earlier(repeats, &repeats->seats, arena_format(scratch, "%s\n%s", part->event, seat));
    if (earlier->line)
        return problem_set(
            problem,
            "line %zu: the seat \"%s\" is also on line %zu: if they are in different "
            "parts of the hall, put the part into the row's name with --set",
            line, seat, earlier->line);
    earlier->line = line;
    return true;
}

bool repeats_check(Repeats *repeats, const RowRequest *row, const Request *request,
                   Numbers *also_bad, Problem *problem)
{
    Arena scratch = {0};
    bool ok = true;
    EACH (const Request, part, request->leaves) {
        ok = ok && check_count(repeats, row, part, part->op != request->op, also_bad, problem);
        if (part->op == OP_SET_EVENT)
            note_settings(repeats, part, row->line, &scratch);
        else if (row->label)
            ok = check_seat(repeats, part, row->line, &scratch, problem);
        else if (part->op == OP_ADD_SEATS)
            note_run(repeats, part, row->line, &repeats->lone_seats, &scratch);
    }
    arena_free(&scratch);
    return ok;
}

void repeats_add_warnings(const Repeats *repeats, Buffer *warnings)
{
    Buffer what = {0};
    buffer_format(&what, "replaces another value on line %zu", repeats->first_replaced_line);
    doubt_add_warning(&repeats->replaced_settings, buffer_text(&what), warnings);
    buffer_free(&what);
    doubt_add_warning(&repeats->lone_seats,
                      "has one seat to a line, so those seats are not adjacent and no party can "
                      "sit together in them: read the seat's column as " SEAT_LABEL
                      ", which joins them",
                      warnings);
    doubt_add_warning(
        &repeats->lone_labels,
        "has seats that each stand alone, so no party can sit together in them: sort "
        "the lines by row and seat, or if the numbers go in twos, put each run on one "
        "line, with commas between its labels",
        warnings);
}

void repeats_free(Repeats *repeats)
{
    arena_free(&repeats->arena);
}
