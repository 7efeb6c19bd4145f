#include "rules/needs.h"

/* How many light rows weigh as much as one other. */
#define LIGHT_ROWS 16

/* Until its rows have come, a need counts against the budget by the most that it may bring. */
static int64_t expected_rows(const Need *need)
{
    return MAX_OF(need->is_light ? need->limit / LIGHT_ROWS : need->limit, 1);
}

Need *need_add(Context *context, Need need)
{
    Need *added = ARENA_CLONE(&context->arena, need);
    list_append(&context->needs, &context->arena, added);
    context->needed_kinds |= UINT64_C(1) << need.kind;
    context->spent.rows += expected_rows(added);
    if (need.least_rows)
        need.event->awaited_rows += need.least_rows;
    return added;
}

void need_set_limit(Context *context, Need *need, int64_t limit)
{
    context->spent.rows -= expected_rows(need);
    need->limit = limit;
    context->spent.rows += expected_rows(need);
}

void need_extend(Context *context, Need *need)
{
    need->to++;
    need_set_limit(context, need, need->limit + 1);
}

bool need_once(Context *context, const Need **asked, Need need)
{
    if (!need.event->id)
        return false;
    if (!*asked)
        *asked = need_add(context, need);
    return !(*asked)->is_loaded;
}

bool need_page(Context *context, const Need **last_page, Need need)
{
    if (!*last_page || (*last_page)->is_loaded)
        *last_page = need_add(context, need);
    return true;
}

void need_deliver(Context *context, Need *need, const void *row)
{
    need->row_count++;
    /* Counted for the event, because one need may get the rows of others of its kind. */
    if (need->least_rows && need->event->awaited_rows)
        need->event->awaited_rows--;
    context->spent.rows += !need->is_light || need->row_count % LIGHT_ROWS == 0;
    need->receive(context, need, row);
}

const Event *needs_find_damaged(const Context *context)
{
    EACH (const Need, need, context->needs)
        if (need->least_rows && need->event->awaited_rows)
            return need->event;
    return NULL;
}

void needs_end_round(Context *context)
{
    EACH (Need, need, context->needs) {
        need->is_loaded = true;
        context->spent.rows -= expected_rows(need);
    }
    context->needs.count = 0;
    context->counted_rows = 0;
    context->round++;
}
