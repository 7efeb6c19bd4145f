#include "rules/kinds/seats/gaps.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/map.h"
#include "rules/changes.h"

/* In the budget for searching, this many groups count as much as one lane of the line. */
#define GROUPS_PER_LANE 256

typedef struct {
    int64_t number;
    Gaps gaps;
} Group;

typedef struct {
    SeatGapsRow row;
    const SeatGapsRow *stored;
    bool is_read; /* Its stored text is read only once a request needs this class. */
    bool is_changed;
    List groups; /* Group, by number. One that is left out has no gap of this class. */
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

static int64_t gaps_longest(Gaps gaps)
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

/* The text has the two halves of each group's set, in hexadecimal, each followed by a comma. A half
 * that is 0 may be empty, and "+n:" passes over n groups that have no gap. */
static List read_groups(Arena *arena, const char *text)
{
    List groups = {0};
    char *at = (char *)text;
    for (int64_t number = 0; *at; number++) {
        if (*at == '+') {
            number += strtoll(at, &at, 10);
            at += *at != '\0';
        }
        Group group = {number};
        for (int half = 0; half < 2; half++, at += *at != '\0')
            group.gaps.bits[half] = strtoull(at, &at, 16);
        if (gaps_longest(group.gaps))
            list_append(&groups, arena, ARENA_CLONE(arena, group));
    }
    return groups;
}

static const char *text_of(Context *context, List groups)
{
    Buffer *text = &context->scratch;
    int64_t next = 0;
    buffer_clear(text);
    EACH (const Group, group, groups) {
        if (!gaps_longest(group->gaps))
            continue;
        if (group->number > next)
            buffer_format(text, "+%" PRId64 ":", group->number - next);
        for (int half = 0; half < 2; half++) {
            if (group->gaps.bits[half])
                buffer_format(text, "%" PRIx64, group->gaps.bits[half]);
            buffer_add_char(text, ',');
        }
        next = group->number + 1;
    }
    return context_keep_scratch(context);
}

static ClassIndex *read_index(Event *event, ClassIndex *index)
{
    if (!index->is_read && index->stored)
        index->groups = read_groups(event->arena, index->stored->gaps);
    index->is_read = true;
    return index;
}

static ClassIndex *index_of(Event *event, const Option *price_class)
{
    return read_index(event, index_named(event, price_class ? price_class->row.name : ""));
}

/* The index in `groups` of the first group that has this number or a higher one. */
static uint32_t position_of(List groups, int64_t number)
{
    uint32_t low = 0;
    for (uint32_t high = groups.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (((const Group *)groups.items[middle])->number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Adds the group if it is missing. A new group is empty, so the journal need not undo that. */
static Group *group_at(Event *event, List *groups, int64_t number)
{
    uint32_t position = position_of(*groups, number);
    if (position < groups->count && ((Group *)groups->items[position])->number == number)
        return groups->items[position];
    Group *group = ARENA_NEW(event->arena, Group);
    group->number = number;
    list_append(groups, event->arena, group);
    memmove(&groups->items[position + 1], &groups->items[position],
            (groups->count - 1 - position) * sizeof(void *));
    return groups->items[position] = group;
}

static void receive_index(Context *context, const Need *need, const void *row)
{
    const SeatGapsRow *stored = arena_clone(&context->arena, row, sizeof *stored);
    ClassIndex *index = index_named(need->event, stored->option_name);
    index->stored = stored;
    /* Format 2 spelled every empty group out, so its rows are written anew. */
    if (strstr(stored->gaps, ",,,,,,"))
        read_index(need->event, index)->is_changed = true;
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
    Gaps *place = &group_at(event, &index->groups, group)->gaps;
    if (memcmp(place, &gaps, sizeof gaps) == 0)
        return;
    SET(context, *place, gaps);
    index->is_changed = true;
}

int64_t gaps_largest_block(Context *context, Event *event, const Option *price_class)
{
    List groups = index_of(event, price_class)->groups;
    Gaps all = {0};
    EACH (const Group, group, groups)
        gaps_merge(&all, group->gaps);
    context_spend(context, (Budget){.searching = groups.count / GROUPS_PER_LANE});
    return gaps_longest(all);
}

int64_t gaps_find_group(Context *context, Event *event, const Option *price_class, int64_t from,
                        int64_t size, bool leaves_no_lone_seat)
{
    List groups = index_of(event, price_class)->groups;
    context_spend(context, (Budget){.searching = groups.count / GROUPS_PER_LANE});
    for (uint32_t i = position_of(groups, from); i < groups.count; i++) {
        const Group *group = groups.items[i];
        if (gaps_fit(group->gaps, size, leaves_no_lone_seat))
            return group->number;
    }
    return NONE;
}

static List all_indexes(const Event *event)
{
    return event->seat_gaps ? event->seat_gaps->all : (List){0};
}

void gaps_clear(Event *event)
{
    EACH (ClassIndex, index, all_indexes(event)) {
        index->groups = (List){0};
        index->is_read = index->is_changed = true;
    }
}

static const char *stored_text(const ClassIndex *index)
{
    return index->stored ? index->stored->gaps : "";
}

int64_t gaps_count_changed(Context *context, Event *event)
{
    int64_t count = 0;
    EACH (const ClassIndex, index, all_indexes(event)) {
        const char *stored = text_of(context, read_groups(event->arena, stored_text(index)));
        count += strcmp(text_of(context, index->groups), stored) != 0;
    }
    return count;
}

void gaps_write(Context *context, Event *event)
{
    EACH (ClassIndex, index, all_indexes(event)) {
        if (!index->is_changed)
            continue;
        index->row.gaps = text_of(context, index->groups);
        if (strcmp(index->row.gaps, stored_text(index)) != 0)
            changes_write_row(context, event, TABLE_SEAT_GAPS, &index->row, index->stored);
    }
}
