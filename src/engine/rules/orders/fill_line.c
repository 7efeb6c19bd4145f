#include "rules/orders/fill_line.h"

#include "rules/ids/id_filter.h"
#include "rules/ids/ids.h"
#include "rules/ops/register.h"
#include "rules/places/owners.h"
#include "rules/places/transition.h"

/* One line on its way to its places. */
typedef struct {
    const OrderCall *call;
    Terms terms;
    OrderLine *line;
    const Request *wanted;
    bool is_named; /* By the request, whose `data` then replaces that of its parts. */
} Filling;

Spelled order_user(const OrderCall *call)
{
    EACH (const OrderLine, line, call->order->lines) {
        for (uint32_t i = 0; i < line->parts.count; i++) {
            const Registration *part = order_find_part(call, line, i).registration;
            bool is_buyers = part && !registration_is_passed_on(&part->row);
            const char *user = is_buyers ? registration_user(&part->row) : NULL;
            if (user)
                return (Spelled){user, text_fold(&call->context->arena, user)};
        }
    }
    return (Spelled){0};
}

Outcome drop_part(Context *context, FoundPart found)
{
    *found.part = (OrderPart){found.part->event};
    return transition_to(context, found.event, found.registration, STATE_CANCELLED);
}

static int64_t held_places(FoundPart found)
{
    const Registration *part = found.registration;
    return part && state_takes_places(part->row.state) ? part->row.quantity : 0;
}

/* A grant of a part that exists, on the request's terms. */
static Grant regrant(const Filling *filling, FoundPart found)
{
    Grant grant = {found.registration, found.registration->row,
                   filling->terms.waivers | filling->line->overrides};
    grant.next.state = filling->terms.state;
    grant.next.expires_ms = filling->call->order->row.expires_ms;
    if (filling->terms.gives_user && !grant.next.user_key)
        owners_set_first_user(filling->call->context, found.event, &grant.next,
                              filling->terms.user);
    return grant;
}

static Result begin_new_part(const Filling *filling, Event *event, const Request *hold,
                             Grant *grant)
{
    Context *context = filling->call->context;
    if (ids_need(context, event, hold->id, filling->call->looks_up_ids))
        return needs_rows();
    if (ids_find_record(context, event, hold->id) || registrations_find(event, hold->id))
        return refuse(event, STATUS_ID_CONFLICT, "This part's name is already taken.");
    /* No cart's record tells of this name, so a cart with the same id must look for it. */
    id_filter_add(event, hold->id, TABLE_REGISTRATIONS);
    *grant = (Grant){NULL, registration_draft(context, event, hold),
                     filling->terms.waivers | filling->line->overrides};
    grant->next.state = filling->terms.state;
    grant->next.expires_ms = filling->call->order->row.expires_ms;
    grant->next.order = filling->call->order->row.name;
    grant->next.order_line = filling->line->name;
    return passed();
}

static Grant begin_kept_part(const Filling *filling, FoundPart found)
{
    Grant grant = regrant(filling, found);
    if (filling->is_named)
        grant.next.data = filling->wanted->data.json;
    /* An expired part is seated anew, since its line may now ask for other seats or for more. */
    if (!held_places(found))
        grant.next.seats = NULL;
    return grant;
}

/* The `hold` that would give a part from `least` to `most` places. */
static Request hold_of_part(const Filling *filling, uint32_t index, int64_t least, int64_t most)
{
    Request hold = *filling->wanted;
    hold.op = OP_HOLD;
    hold.depth = 2;
    hold.id = order_new_part_name(filling->call, filling->wanted->number, index);
    hold.user = filling->terms.user;
    hold.quantity = most;
    hold.min_quantity = least < most ? least : 0;
    return hold;
}

static Result grant_part(const Filling *filling, uint32_t index, int64_t least, int64_t most)
{
    Context *context = filling->call->context;
    FoundPart found = order_find_part(filling->call, filling->line, index);
    Request hold = hold_of_part(filling, index, least, most);
    Grant grant = {0};
    if (found.registration)
        grant = begin_kept_part(filling, found);
    else
        PASS_OR_RETURN(begin_new_part(filling, found.event, &hold, &grant));
    PASS_OR_RETURN(register_draft(context, found.event, &hold, &grant));
    PASS_OR_RETURN(grant_places(context, found.event, &grant));
    if (!found.registration)
        ADD(context, filling->call->order->row.registrations, 1);
    found.part->registration = grant.registration->row.name;
    found.part->quantity = grant.registration->row.quantity;
    return passed();
}

/* Whether a split passes over this refusal, as it does over an event that is full or closed. */
static bool is_lack_of_places(Result result)
{
    return result.outcome == DECIDED && !result_is(result, STATUS_INVALID) &&
           !result_is(result, STATUS_ID_CONFLICT);
}

/* Gives a part as many places as fit, up to `most`. With fewer than `least`, it is refused. */
static Result grant_up_to(const Filling *filling, uint32_t index, int64_t least, int64_t most)
{
    Journal *journal = &filling->call->context->journal;
    int64_t has = held_places(order_find_part(filling->call, filling->line, index));
    if (has)
        PASS_OR_RETURN(grant_part(filling, index, has, has));
    if (has >= most)
        return passed();
    size_t mark = journal_mark(journal);
    Result growth = grant_part(filling, index, MAX_OF(least, has + 1), most);
    if (has < least || !is_lack_of_places(growth))
        return growth;
    journal_undo_to(journal, mark);
    return passed();
}

static Result refuse_short_split(const Filling *filling, int64_t lacking)
{
    Result result = order_refuse(filling->call, STATUS_FULL,
                                 "There are not enough places in all of these together.");
    reply_add_number(result.reply, &filling->call->context->arena, "room",
                     filling->wanted->quantity - lacking);
    return result;
}

/* A sold-out event gets no part, so no name has to be made or checked for it. The line must still
 * make sense there. */
static Result pass_over(const Filling *filling, Event *event, int64_t most)
{
    Context *context = filling->call->context;
    Request hold = *filling->wanted;
    hold.user = filling->terms.user;
    hold.quantity = most;
    Grant grant = {NULL, registration_draft(context, event, &hold),
                   filling->terms.waivers | filling->line->overrides};
    Result result = register_draft(context, event, &hold, &grant);
    return is_lack_of_places(result) ? passed() : result;
}

static Result take_share(const Filling *filling, uint32_t index, int64_t lacking)
{
    FoundPart found = order_find_part(filling->call, filling->line, index);
    if (found.event->presence != EVENT_PRESENT)
        return passed();
    int64_t most = MIN_OF(held_places(found) + lacking, found.event->kind->most_quantity);
    if (most && !found.registration && !event_available(found.event))
        return pass_over(filling, found.event, most);
    return grant_up_to(filling, index, 0, most);
}

/* The part at `index` needs rows. Those that will likely follow it ask for theirs in this round.
 * Each is of another event, so none meets what an earlier one has left half done. */
static Result ask_ahead(const Filling *filling, uint32_t index, int64_t lacking)
{
    lacking -=
        kind_likely_share(order_find_part(filling->call, filling->line, index).event, lacking);
    for (uint32_t i = index + 1; lacking && i < filling->line->parts.count; i++) {
        int64_t share =
            kind_likely_share(order_find_part(filling->call, filling->line, i).event, lacking);
        take_share(filling, i, lacking);
        lacking -= share;
    }
    return needs_rows();
}

static Result split(const Filling *filling)
{
    const OrderCall *call = filling->call;
    int64_t lacking = filling->wanted->quantity;
    for (uint32_t i = 0; i < filling->line->parts.count; i++)
        lacking -= held_places(order_find_part(call, filling->line, i));
    for (uint32_t i = 0; i < filling->line->parts.count; i++) {
        int64_t had = held_places(order_find_part(call, filling->line, i));
        Result result = take_share(filling, i, lacking);
        if (result.outcome == NEEDS_ROWS)
            return ask_ahead(filling, i, lacking);
        PASS_OR_RETURN(result);
        FoundPart found = order_find_part(call, filling->line, i);
        lacking -= held_places(found) - had;
        if (found.registration && !held_places(found) && drop_part(call->context, found) != DECIDED)
            return needs_rows();
    }
    return lacking ? refuse_short_split(filling, lacking) : passed();
}

Result fill_line(const OrderCall *call, Terms terms, OrderLine *line, const Request *wanted)
{
    Filling filling = {call, terms, line, wanted, .is_named = true};
    if (line->is_split)
        return split(&filling);
    return wanted->min_quantity ? grant_up_to(&filling, 0, wanted->min_quantity, wanted->quantity)
                                : grant_part(&filling, 0, wanted->quantity, wanted->quantity);
}

/* A line that is not split needs the very seats or code that it had. */
static Result retake_only_part(const Filling *filling)
{
    FoundPart found = order_find_part(filling->call, filling->line, 0);
    Grant grant = regrant(filling, found);
    PASS_OR_RETURN(options_check(found.event, options_set(found.event, grant.next.options)));
    return grant_places(filling->call->context, found.event, &grant);
}

/* What a split line asked for, as one of its parts shows it. */
static Request wanted_by_split(const OrderCall *call, const OrderLine *line, uint32_t number)
{
    const FoundPart *sample = order_own_parts(call, line).items[0];
    const RegistrationRow *row = &sample->registration->row;
    Request wanted = {.rare = &NO_RARE_FIELDS,
                      .quantity = order_line_quantity(line),
                      .overrides = line->overrides,
                      .sits_apart = row->sits_apart,
                      .data.json = row->data,
                      .number = (uint16_t)number};
    EACH (const Option, option, options_set(sample->event, row->options)->options)
        list_append(&wanted.options, &call->context->arena, option->row.name);
    return wanted;
}

Result refill_line(const OrderCall *call, Terms terms, OrderLine *line, uint32_t number)
{
    Filling filling = {call, terms, line};
    if (!line->is_split)
        return retake_only_part(&filling);
    Request wanted = wanted_by_split(call, line, number);
    filling.wanted = &wanted;
    return split(&filling);
}
