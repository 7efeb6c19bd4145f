#include "cli/load/repeats.h"

#include <stdlib.h>
#include <xxhash.h>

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

/* Refuses a second stock take of an item, unless it has the first one's id, or another request for
 * the item stands between them. */
static bool check_count(Repeats *repeats, const Request *part, size_t line, Problem *problem)
{
    if (!(part->stated & FIELD(ON_HAND))) {
        Earlier *count = map_get(&repeats->counts, part->event);
        if (count)
            count->line = 0;
        return true;
    }
    Earlier *count = find_earlier(repeats, &repeats->counts, part->event);
    int64_t id_hash = (int64_t)XXH3_64bits(part->id, strlen(part->id));
    if (count->line && count->value != id_hash)
        return problem_set(problem,
                           "line %zu: \"%s\" is also counted on line %zu, and only the last count "
                           "would stand: give each item one row, with its total",
                           line, part->event, count->line);
    *count = (Earlier){line, id_hash};
    return true;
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

static void note_run(Repeats *repeats, const Request *part, size_t line, Arena *scratch)
{
    const RareFields *run = part->rare;
    int64_t size = run->labels.count ? run->labels.count : llabs(run->to - run->from) + 1;
    Earlier *last = find_earlier(repeats, &repeats->seat_rows,
                                 arena_format(scratch, "%s\n%s", part->event, run->row));
    if (size == 1 && last->value == 1)
        doubt_note(&repeats->lone_seats, line, span_of(run->row));
    last->value = size;
}

bool repeats_check(Repeats *repeats, const Request *request, size_t line, Problem *problem)
{
    Arena scratch = {0};
    bool ok = true;
    EACH (const Request, part, request->leaves) {
        ok = ok && check_count(repeats, part, line, problem);
        if (part->op == OP_SET_EVENT)
            note_settings(repeats, part, line, &scratch);
        else if (part->op == OP_ADD_SEATS)
            note_run(repeats, part, line, &scratch);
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
                      "sit together in them: put each run on one line, with from and to, or with "
                      "commas between its labels",
                      warnings);
}

void repeats_free(Repeats *repeats)
{
    arena_free(&repeats->arena);
}
