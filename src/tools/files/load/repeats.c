#include "files/load/repeats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

#include "producer/request_words.h"
#include "rules/fields.h"
#include "rules/kinds/seats/runs.h"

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
    Cursor start;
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

/* The first column in which two counts of one item differ, leaving out their numbers of stock. */
static const Cell *find_difference(const Record *one, const Record *other, const char *count_field)
{
    EACH (const Cell, cell, one->cells) {
        const Cell *same = record_cell(other, cell->column);
        if (*cell->column && cell->meaning == SUSPECT_COUNT &&
            strcmp(cell->field, count_field) != 0 && strcmp(cell->field, "id") != 0 &&
            !(same && strcmp(same->text, cell->text) == 0))
            return cell;
    }
    return NULL;
}

static const char *advise_on_counts(Table *table, const RowRequest *row, const StockTake *take)
{
    const Record *later = &row->record, earlier = table_read_again(table, take->start);
    const Cell *event = record_field(later, "event");
    const Cell *differing = find_difference(later, &earlier, take->field->name);
    if (!differing)
        differing = find_difference(&earlier, later, take->field->name);
    if (!differing || !event)
        return "give each item one row, or add them up with --sum";
    Arena *arena = &table->row_arena;
    return arena_format(
        arena,
        "the rows differ in \"%s\", so make that a part of the item's name, as with "
        "--set 'event=%s/{%s}'",
        differing->heading,
        *event->column ? arena_format(arena, "{%s}", event->heading) : event->heading,
        differing->heading);
}

static bool check_count(Repeats *repeats, Table *table, const RowRequest *row, const Request *part,
                        bool is_step, Numbers *also_bad, Problem *problem)
{
    StockTake *take = map_get(&repeats->counts, part->event);
    StockTake this = {row->line, row->record.start, .is_step = is_step};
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
                           "would stand: %s",
                           row->line, part->event, take->line,
                           take->is_step || is_step ? "give each item one row"
                                                    : advise_on_counts(table, row, take));
    }
    numbers_append(&take->good_lines, &repeats->arena, (int64_t)row->line);
    return true;
}

bool repeats_apply_sum(const Repeats *repeats, RowRequest *row, Arena *arena)
{
    const StockTake *take =
        repeats->sums.count ? map_get(&repeats->sums, arena_format(arena, "%zu", row->line)) : NULL;
    if (!take)
        return true;
    members_replace(&row->members, arena, take->field->name,
                    arena_format(arena, "\"%" PRId64 "\"", take->total));
    row->was_negative &= !take->total;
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

static void note_values(Repeats *repeats, Table *table, Stated stated, size_t line)
{
    for (int i = 0; i < stated.count; i++) {
        if (stated.values[i] == UNSTATED)
            continue;
        const char *key =
            arena_format(&table->row_arena, "%s: %s", stated.owner, stated.table[i].name);
        Earlier *earlier = find_earlier(repeats, &repeats->settings, key);
        if (earlier->line && earlier->value != stated.values[i])
            doubts_note(&table->doubts,
                        "line %zu: \"%s\" would replace another value, on line %zu: delete the one "
                        "that you did not mean",
                        line, key, earlier->line);
        *earlier = (Earlier){line, stated.values[i]};
    }
}

static void note_settings(Repeats *repeats, Table *table, const Request *part, size_t line)
{
    const EventSettings *settings = part->rare->settings;
    if (settings)
        note_values(repeats, table,
                    (Stated){part->event, EVENT_SETTINGS, settings->values, EVENT_SETTING_COUNT},
                    line);
    EACH (const OptionChange, option, part->rare->option_changes) {
        const char *owner =
            arena_format(&table->row_arena, "%s, option %s", part->event, option->name);
        note_values(repeats, table,
                    (Stated){owner, OPTION_SETTINGS, option->settings.values, OPTION_SETTING_COUNT},
                    line);
    }
}

void repeats_note_run(Repeats *repeats, Table *table, const Request *request, size_t line,
                      bool was_joined)
{
    const RareFields *run = request->rare;
    if (run->after)
        return;
    int64_t size = run->labels.count ? run->labels.count : llabs(run->to - run->from) + 1;
    const char *key = arena_format(&table->row_arena, "%s\n%s\n%s", request->event, run->row,
                                   run->option ? run->option : "");
    Earlier *last = find_earlier(repeats, &repeats->seat_rows, key);
    if (size == 1 && last->value == 1)
        doubts_note(&table->doubts,
                    "line %zu: the seats of \"%s\" would each stand alone, so that no party could "
                    "sit together: %s",
                    line, run->row,
                    was_joined
                        ? "sort the lines by row and seat, or if the numbers go in twos, put "
                          "each run on one line, with commas between its labels"
                        : "read the seat's column as label, which joins them, as with "
                          "--map labels=label");
    last->value = size;
}

/* The daemon would refuse the seat's whole run. */
static bool check_seat(Repeats *repeats, Table *table, const Request *part, size_t line,
                       Problem *problem)
{
    const RareFields *run = part->rare;
    const char *label = run->labels.items[0];
    const char *seat = run->after
                           ? arena_format(&table->row_arena, "%s after %s", label, run->after)
                           : runs_make_name(&table->row_arena, run->row, label);
    Earlier *earlier = find_earlier(repeats, &repeats->seats,
                                    arena_format(&table->row_arena, "%s\n%s", part->event, seat));
    if (earlier->line)
        return problem_set(
            problem,
            "line %zu: the seat \"%s\" is also on line %zu: if they are in different "
            "parts of the hall, put the part into the row's name with --set",
            line, seat, earlier->line);
    earlier->line = line;
    return true;
}

bool repeats_check(Repeats *repeats, Table *table, const RowRequest *row, const Request *request,
                   Numbers *also_bad, Problem *problem)
{
    EACH (const Request, part, request->leaves) {
        if (!check_count(repeats, table, row, part, part->op != request->op, also_bad, problem))
            return false;
        if (part->op == OP_SET_EVENT)
            note_settings(repeats, table, part, row->line);
        else if (row->label)
            return check_seat(repeats, table, part, row->line, problem);
        else if (part->op == OP_ADD_SEATS)
            repeats_note_run(repeats, table, part, row->line, false);
    }
    return true;
}
