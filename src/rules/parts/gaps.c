#include "rules/parts/gaps.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/map.h"
#include "rules/changes.h"

/* Looking at a group is far cheaper than a step of the budget. */
#define GROUPS_PER_STEP 256

typedef struct {
    SeatGapsRow row;
    const SeatGapsRow *stored;
    bool is_changed;
    Gaps *groups;
    int64_t count;
} ClassIndex;

typedef struct SeatGaps {
    const Need *need;
    Map by_name;
    List all;
} SeatGaps;

void gaps_add(Gaps *gaps, int64_t length)
{
    int64_t bit = MIN_OF(length, LONGEST_GAP) - 1;
    gaps->bits[bit / 64] |= UINT64_C(1) << bit % 64;
}

void gaps_merge(Gaps *gaps, Gaps other)
{
    gaps->bits[0] |= other.bits[0];
    gaps->bits[1] |= other.bits[1];
}

int64_t gaps_longest(Gaps gaps)
{
    if (gaps.bits[1])
        return 128 - __builtin_clzll(gaps.bits[1]);
    return gaps.bits[0] ? 64 - __builtin_clzll(gaps.bits[0]) : 0;
}

/* Only a gap that is one seat longer than the block must leave a lone seat. */
bool gaps_fit(Gaps gaps, int64_t size, bool leaves_no_lone_seat)
{
    bool has_exact = gaps.bits[(size - 1) / 64] >> (size - 1) % 64 & 1;
    return has_exact || gaps_longest(gaps) > size + leaves_no_lone_seat;
}

static ClassIndex *index_named(Event *event, const char *name)
{
    SeatGaps *gaps = EVENT_PART(event, seat_gaps);
    ClassIndex **slot = (ClassIndex **)map_slot(&gaps->by_name, event->arena, name);
    if (!*slot) {
        *slot = ARENA_NEW(event->arena, ClassIndex);
        (*slot)->row.option_name = name;
        list_append(&gaps->all, event->arena, *slot);
    }
    return *slot;
}

static ClassIndex *index_of(Event *event, const Option *price_class)
{
    return index_named(event, price_class ? price_class->row.name : "");
}

/* It grows only while seats are loaded or added, which is never undone. */
static Gaps *group_at(Event *event, ClassIndex *index, int64_t group)
{
    if (group >= index->count) {
        int64_t count = MAX_OF(2 * group, event->row.run_count / GROUP_RUNS) + 1;
        Gaps *groups = ARENA_ARRAY(event->arena, Gaps, (size_t)count);
        if (index->count)
            memcpy(groups, index->groups, (size_t)index->count * sizeof *groups);
        index->groups = groups;
        index->count = count;
    }
    return &index->groups[group];
}

/* The text has the two halves of each group's set, in hexadecimal, each followed by a comma. */
static void receive_index(Context *context, const Need *need, const void *row)
{
    const SeatGapsRow *stored = arena_clone(&context->arena, row, sizeof *stored);
    ClassIndex *index = index_named(need->event, stored->option_name);
    index->stored = stored;
    char *at = (char *)stored->gaps;
    for (int64_t half = 0; *at; half++, at += *at != '\0')
        group_at(need->event, index, half / 2)->bits[half % 2] = strtoull(at, &at, 16);
}

bool gaps_need(Context *context, Event *event)
{
    return need_once(context, &EVENT_PART(event, seat_gaps)->need,
                     (Need){NEED_SEAT_GAPS, .event = event, .receive = receive_index});
}

void gaps_set_group(Context *context, Event *event, const Option *price_class, int64_t group,
                    Gaps gaps)
{
    ClassIndex *index = index_of(event, price_class);
    Gaps *place = group_at(event, index, group);
    if (memcmp(place, &gaps, sizeof gaps) == 0)
        return;
    SET(context, *place, gaps);
    index->is_changed = true;
}

int64_t gaps_largest_block(Context *context, Event *event, const Option *price_class)
{
    const ClassIndex *index = index_of(event, price_class);
    Gaps all = {0};
    for (int64_t group = 0; group < index->count; group++)
        gaps_merge(&all, index->groups[group]);
    context->spent.steps += index->count / GROUPS_PER_STEP;
    return gaps_longest(all);
}

int64_t gaps_find_group(Context *context, Event *event, const Option *price_class, int64_t from,
                        int64_t size, bool leaves_no_lone_seat)
{
    const ClassIndex *index = index_of(event, price_class);
    context->spent.steps += index->count / GROUPS_PER_STEP;
    for (int64_t group = from; group < index->count; group++)
        if (gaps_fit(index->groups[group], size, leaves_no_lone_seat))
            return group;
    return NONE;
}

static const char *text_of(Context *context, const ClassIndex *index)
{
    int64_t count = index->count;
    while (count && !gaps_longest(index->groups[count - 1]))
        count--;
    buffer_clear(&context->scratch);
    for (int64_t half = 0; half < 2 * count; half++) {
        uint64_t bits = index->groups[half / 2].bits[half % 2];
        if (bits)
            buffer_format(&context->scratch, "%" PRIx64, bits);
        buffer_add_char(&context->scratch, ',');
    }
    return context_keep_scratch(context);
}

static List all_indexes(const Event *event)
{
    return event->seat_gaps ? event->seat_gaps->all : (List){0};
}

/* Brings its row up to date. */
static bool differs_from_stored(Context *context, ClassIndex *index)
{
    if (!index->is_changed)
        return false;
    index->row.gaps = text_of(context, index);
    return strcmp(index->row.gaps, index->stored ? index->stored->gaps : "") != 0;
}

void gaps_clear(Event *event)
{
    EACH (ClassIndex, index, all_indexes(event)) {
        index->count = 0;
        index->is_changed = true;
    }
}

int64_t gaps_count_changed(Context *context, Event *event)
{
    int64_t count = 0;
    EACH (ClassIndex, index, all_indexes(event))
        count += differs_from_stored(context, index);
    return count;
}

void gaps_write(Context *context, Event *event)
{
    EACH (ClassIndex, index, all_indexes(event))
        if (differs_from_stored(context, index))
            changes_write_row(context, event, TABLE_SEAT_GAPS, &index->row, index->stored);
}
