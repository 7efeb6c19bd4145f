#include "rules/ops/steps_replay.h"

#include "rules/ops/named.h"
#include "rules/ops/steps.h"
#include "rules/places/owners.h"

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

static Numbers transfers_by_leaf(Context *context, Event **events, const Request *request)
{
    Numbers transfers = {0};
    EACH (const Request, leaf, request->leaves) {
        const Registration *registration = named_registration(events[leaf_index], leaf);
        if (!registration || !registration_is_passed_on(&registration->row))
            continue;
        while (transfers.count < leaf_index)
            numbers_append(&transfers, &context->arena, 0);
        numbers_append(&transfers, &context->arena, registration->row.transfers);
    }
    return transfers;
}

void steps_note_for_replay(Context *context, Event **events, const Request *request, Reply *reply)
{
    if (reply_is_refusal(reply))
        return;
    if (count_leaves(reply) < request->leaves.count)
        add_kept_leaves(&context->arena, request, reply, &reply->kept_leaves);
    reply->transfers = transfers_by_leaf(context, events, request);
}

/* A step that succeeded has kept at least one of its leaves. */
static bool was_kept(const Request *step, const Reply *first)
{
    Numbers kept_leaves = first ? first->kept_leaves : (Numbers){0};
    return !kept_leaves.count || numbers_count_below(kept_leaves, step->leaf_index) <
                                     numbers_count_below(kept_leaves, step->leaf_end);
}

/* To redeem a code that was issued before makes no registration. So a step without one has lost it
 * only if its reply says so. */
static bool has_lapsed(Event *event, const Request *step, const Reply *reply)
{
    if (reply->status == STATUS_PASSED_ON || reply->lapsed.count)
        return true;
    if (!step->rules->takes_places || !step->rules->takes_places(step))
        return false;
    const Registration *registration = named_registration(event, step);
    return registration ? !state_is_live(registration->row.state)
                        : reply->status == STATUS_UNKNOWN_REGISTRATION;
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

/* A request that only names registrations is refused once one of those is archived, as it will be
 * when its id is forgotten. A request that may have made registrations stays a success, since those
 * may still stand. */
static Reply *refuse_if_archived(const Request *root, Reply *whole)
{
    EACH (const Request, leaf, root->leaves)
        if (op_may_register(leaf))
            return whole;
    Reply *unknown = first_unknown(whole);
    return unknown ? unknown : whole;
}

static Result replay_leaf(Context *context, Event *event, const Request *leaf, const Reply *first)
{
    if (named_need(context, event, leaf))
        return needs_rows();
    const Registration *registration = named_registration(event, leaf);
    bool has_count = first && leaf->leaf_index < first->transfers.count;
    int64_t transfers = has_count ? first->transfers.items[leaf->leaf_index] : 0;
    bool is_about_code = leaf->op == OP_REDEEM && !request_names_registration(leaf);
    if (registration && !is_about_code &&
        owners_is_passed_on_since(event, &registration->row, leaf, transfers))
        return describe_passed_on(event, registration);
    return leaf->rules->replay(context, event, leaf);
}

Result steps_replay(Context *context, Event **events, const Request *request, const Reply *first)
{
    if (!op_has_steps(request->rules))
        return replay_leaf(context, events[request->leaf_index], request, first);
    Reply *whole = steps_reply(events, request, STATUS_OK, NULL);
    EACH (const Request, step, request->steps) {
        if (!was_kept(step, first))
            continue;
        Result result = steps_replay(context, events, step, first);
        if (result.outcome != DECIDED)
            return result;
        steps_add_reply(context, request, whole, step, result.reply);
        if (has_lapsed(events[step->leaf_index], step, result.reply))
            numbers_append(&whole->lapsed, &context->arena, step->number);
    }
    return decided(request->depth ? whole : refuse_if_archived(request, whole));
}
/* NOLINTEND(misc-no-recursion) */
