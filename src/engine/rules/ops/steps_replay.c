#include "rules/ops/steps_replay.h"

#include "rules/ops/steps.h"

/* NOLINTBEGIN(misc-no-recursion): a request has at most MAX_LEVELS. */

static void add_kept_leaves(Arena *arena, const Request *request, const Reply *whole, Numbers *kept)
{
    if (!op_has_steps(request->rules))
        numbers_append(kept, arena, request->leaf_index);
    EACH (const Reply, reply, whole->steps)
        add_kept_leaves(arena, request->steps.items[reply->step ? reply->step - 1 : reply_index],
                        reply, kept);
}

static uint32_t count_leaves(const Reply *whole)
{
    uint32_t count = !whole->steps.count;
    EACH (const Reply, reply, whole->steps)
        count += count_leaves(reply);
    return count;
}

Numbers steps_kept_leaves(Context *context, const Request *request, const Reply *reply)
{
    Numbers kept = {0};
    if (!reply_is_refusal(reply) && count_leaves(reply) < request->leaves.count)
        add_kept_leaves(&context->arena, request, reply, &kept);
    return kept;
}

/* A step that succeeded has kept at least one of its leaves. */
static bool was_kept(const Request *step, Numbers kept_leaves)
{
    return !kept_leaves.count || numbers_count_below(kept_leaves, step->leaf_index) <
                                     numbers_count_below(kept_leaves, step->leaf_end);
}

/* Notes a step that took places and no longer has them, or that has such a step of its own. One
 * without a registration has lost it only if its reply says so: redeeming a code that had gone out
 * before makes none. */
static Result note_lapse(Context *context, Event *event, const Request *step, const Reply *reply,
                         Reply *whole)
{
    bool has_lapsed = reply->lapsed.count;
    if (step->rules->takes_places && step->rules->takes_places(step)) {
        if (registrations_need(context, event, request_registration(step)))
            return needs_rows();
        const Registration *registration = registrations_find(event, request_registration(step));
        has_lapsed = registration ? !state_is_live(registration->row.state)
                                  : reply->status == STATUS_UNKNOWN_REGISTRATION;
    }
    if (has_lapsed)
        numbers_append(&whole->lapsed, &context->arena, step->number);
    return passed();
}

/* The first step of a replay, however deep, whose registration is gone; or NULL. */
static Reply *first_unknown(const Reply *whole)
{
    EACH (Reply, reply, whole->steps) {
        Reply *found = reply->status == STATUS_UNKNOWN_REGISTRATION ? reply : first_unknown(reply);
        if (found) {
            found->step = reply->step ? reply->step : reply_index + 1;
            return found;
        }
    }
    return NULL;
}

/* One that only names registrations gets the refusal that it will get once it is forgotten. One
 * that may have made some stays a success, since those may still stand. */
static Reply *refuse_if_archived(const Request *root, Reply *whole)
{
    EACH (const Request, leaf, root->leaves)
        if (op_may_register(leaf))
            return whole;
    Reply *unknown = first_unknown(whole);
    return unknown ? unknown : whole;
}

Result steps_replay(Context *context, Event **events, const Request *request, Numbers kept_leaves)
{
    if (!op_has_steps(request->rules))
        return request->rules->replay(context, events[request->leaf_index], request);
    Reply *whole = steps_reply(events, request, STATUS_OK, NULL);
    EACH (const Request, step, request->steps) {
        if (!was_kept(step, kept_leaves))
            continue;
        Result result = steps_replay(context, events, step, kept_leaves);
        if (result.outcome != DECIDED)
            return result;
        steps_add_reply(context, request, whole, step, result.reply);
        PASS_OR_RETURN(note_lapse(context, events[step->leaf_index], step, result.reply, whole));
    }
    return decided(request->depth ? whole : refuse_if_archived(request, whole));
}
/* NOLINTEND(misc-no-recursion) */
