/* Deliveries, write-offs and stock takes. */
#include "rules/changes.h"
#include "rules/kinds/kind.h"
#include "rules/ops/op.h"
#include "rules/parts/deletion.h"

static Fault complete(Request *request)
{
    bool has_quantity = request->stated & FIELD(SUPPLY);
    bool has_on_hand = request->stated & FIELD(ON_HAND);
    if (has_quantity == has_on_hand)
        return has_quantity ? (Fault){"on_hand", "cannot go with quantity"}
                            : (Fault){"quantity", "or on_hand is required"};
    if (has_quantity && !request->rare->supply)
        return (Fault){"quantity", "must not be 0"};
    if (has_on_hand && request->options.count)
        return (Fault){"options", "cannot go with on_hand"};
    return no_fault();
}

static Result check_event(const Event *event)
{
    if (event->kind->restock_refusal)
        return refuse_invalid(event, "event", event->kind->restock_refusal);
    if (event->row.settings.capacity == NONE)
        return refuse_invalid(event, "event", "This event has no limit to add to.");
    return passed();
}

static Result check_is_free(const Event *event, List options, int64_t written_off)
{
    const char *message = "That is more than is available.";
    if (written_off > event_available(event))
        return describe_available(event, NULL, message);
    EACH (const Option, option, options) {
        int64_t available = tally_available(option->row.tally, option->row.settings.capacity);
        if (available != NONE && written_off > available)
            return describe_available(event, option, message);
    }
    return passed();
}

static bool leaves_range(int64_t capacity, int64_t supply)
{
    return capacity != NONE && (capacity + supply < 0 || capacity + supply > MAX_CAPACITY);
}

static Result check_range(const Event *event, const Request *request, List options, int64_t supply)
{
    bool leaves = leaves_range(event->row.settings.capacity, supply);
    EACH (const Option, option, options)
        leaves |= leaves_range(option->row.settings.capacity, supply);
    return leaves ? refuse_invalid(event, request->rare->supply ? "quantity" : "on_hand",
                                   "That would take capacity outside 0 to 10^12.")
                  : passed();
}

static void supply_places(Context *context, Event *event, const Request *request, List options,
                          int64_t supply)
{
    deletion_create_event(event);
    ADD(context, event->row.settings.capacity, supply);
    EACH (Option, option, options)
        if (option->row.settings.capacity != NONE)
            ADD(context, option->row.settings.capacity, supply);
    ADD(context, event->row.last_seq, 1);
    RestockRow restock = {event->row.last_seq, request->rare->producer, supply, context->now_ms};
    changes_write_row(context, event, TABLE_RESTOCKS, ARENA_CLONE(event->arena, restock), NULL);
    changes_add(context, event, CHANGE_EVENT);
}

static Result restock(Context *context, Event *event, const Request *request)
{
    const RareFields *fields = request->rare;
    const OptionSet *options = options_set_of(context, event, request->options);
    PASS_OR_RETURN(check_event(event));
    PASS_OR_RETURN(options_check(event, options));
    int64_t supply = fields->supply ? fields->supply
                                    : event->row.tally.confirmed + fields->on_hand -
                                          event->row.settings.capacity;
    if (fields->only_free)
        PASS_OR_RETURN(check_is_free(event, options->options, -supply));
    PASS_OR_RETURN(check_range(event, request, options->options, supply));
    supply_places(context, event, request, options->options, supply);
    return describe_event(context, event);
}

const OpRules RESTOCK_OP = {
    "restock",
    OP_MAY_BE_STEP | OP_MAY_CREATE_EVENT,
    FIELD(SUPPLY) | FIELD(ON_HAND) | FIELD(PRODUCER) | FIELD(OPTIONS) | FIELD(ONLY_FREE) |
        FIELD(CREATE),
    .complete = complete,
    .decide = restock,
    .replay = replay_event,
};
