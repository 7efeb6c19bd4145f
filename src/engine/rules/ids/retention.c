#include "rules/ids/retention.h"

#include "rules/ops/named.h"

bool retention_need(Context *context, Event **events, const Request *request)
{
    bool needs_rows = false;
    EACH (const Request, leaf, request->leaves)
        if (request_names_registration(leaf))
            needs_rows |= named_need(context, events[leaf_index], leaf);
    return needs_rows;
}

static const Registration *made_by(Event *event, const Request *leaf)
{
    return op_may_register(leaf) ? named_registration(event, leaf) : NULL;
}

int64_t retention_count_made(Event **events, const Request *request)
{
    int64_t count = 0;
    EACH (const Request, leaf, request->leaves)
        count += made_by(events[leaf_index], leaf) != NULL;
    return count;
}

static bool is_made_by_a_step(Event **events, const Request *request, const Registration *named)
{
    EACH (const Request, leaf, request->leaves)
        if (!named->stored && named->is_changed && made_by(events[leaf_index], leaf) == named)
            return true;
    return false;
}

static void add(Context *context, List *list, KeptFor kept_for)
{
    list_append(list, &context->arena, ARENA_CLONE(&context->arena, kept_for));
}

List retention_list(Context *context, Event **events, const Request *request, bool has_changed)
{
    List list = {0};
    EACH (const Request, leaf, request->leaves) {
        Event *event = events[leaf_index];
        const Registration *named =
            request_names_registration(leaf) ? named_registration(event, leaf) : NULL;
        if (named && !is_made_by_a_step(events, request, named))
            add(context, &list, (KeptFor){event, named->row.seq});
    }
    if (has_changed && !list.count && !retention_count_made(events, request))
        for (uint32_t i = 0; i < request->leaves.count; i++)
            add(context, &list, (KeptFor){events[i]});
    return list;
}
