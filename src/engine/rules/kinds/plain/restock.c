/* Deliveries, write-offs and stock takes. */
#include "rules/changes.h"
#include "rules/ids/deletion.h"
#include "rules/kinds/kind.h"
#include "rules/ops/op.h"

#define AMOUNT_FIELDS (FIELD(SUPPLY) | FIELD(ON_HAND) | FIELD(ON_SHELF))

/* The field that gives its amount. Of several, which is a fault, it is the one to blame. */
static const char *amount_field(const Request *request)
{
    if (request->stated & FIELD(ON_SHELF))
        return "on_shelf";
    return request->stated & FIELD(ON_HAND) ? "on_hand" : "quantity";
}

static Fault complete(Request *request)
{
    FieldSet amounts = request->stated & AMOUNT_FIELDS;
    bool has_quantity = amounts & FIELD(SUPPLY);
    if (!amounts)
        return (Fault){"quantity", "or on_shelf or on_hand is required"};
    if (amounts & (amounts - 1))
        return (Fault){amount_field(request),
                       has_quantity ? "cannot go with quantity" : "cannot go with on_hand"};
    if (has_quantity && !request->rare->supply)
        return (Fault){"quantity", "must not be 0"};
    if (!has_quantity && request->options.count)
        return (Fault){"options", amounts == FIELD(ON_HAND) ? "cannot go with on_hand"
                                                            : "cannot go with on_shelf"};
    return no_fault();
}

static Result check_event(const Event *event, const Request *request)
{
    if (event->kind->restock_refusal)
        return refuse_invalid(event, "event", event->kind->restock_refusal);
    if (event->row.settings.capacity == NONE && !request->options.count)
        return refuse_invalid(event, "event", "This event has no limit to add to.");
    return passed();
}

/* A missing event has had no change. It could not remember a `wrong_state`. */
static Result check_guard(const Event *event, const OnlyIf *only_if)
{
    if (!(only_if->stated & CONDITION(LAST_CHANGE)) ||
        only_if->last_change == event->row.last_change)
        return passed();
    if (event->presence == EVENT_ABSENT)
        return refuse(event, STATUS_UNKNOWN_EVENT, "There is no such event.");
    Result result = refuse(event, STATUS_WRONG_STATE, "Its last change is not the one in only_if.");
    reply_add_number(result.reply, event->arena, "last_change", event->row.last_change);
    return result;
}

/* A stock take supplies the difference between the capacity that it finds and the one recorded. */
static int64_t supply_of(const EventRow *row, const Request *request)
{
    if (request->stated & FIELD(ON_SHELF))
        return row->redeemed + request->rare->on_shelf - row->settings.capacity;
    if (request->stated & FIELD(ON_HAND))
        return row->tally.confirmed + request->rare->on_hand - row->settings.capacity;
    return request->rare->supply;
}

static Result check_is_free(const Event *event, List options, int64_t written_off)
{
    const char *message = "That is more than is available.";
    if (event_available(event) != NONE && written_off > event_available(event))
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
    return leaves ? refuse_invalid(event, amount_field(request),
                                   "That would take capacity outside 0 to 10^12.")
                  : passed();
}

static void supply_places(Context *context, Event *event, const Request *request, List options,
                          int64_t supply)
{
    deletion_create_event(event);
    if (event->row.settings.capacity != NONE)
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
    PASS_OR_RETURN(check_event(event, request));
    PASS_OR_RETURN(options_check(event, options));
    PASS_OR_RETURN(check_guard(event, &fields->only_if));
    int64_t supply = supply_of(&event->row, request);
    if (fields->only_free)
        PASS_OR_RETURN(check_is_free(event, options->options, -supply));
    PASS_OR_RETURN(check_range(event, request, options->options, supply));
    if (supply || !fields->skips_unchanged || event->presence == EVENT_ABSENT)
        supply_places(context, event, request, options->options, supply);
    return describe_event(context, event);
}

const OpRules RESTOCK_OP = {
    "restock",
    OP_MAY_BE_STEP | OP_MAY_CREATE_EVENT,
    AMOUNT_FIELDS | FIELD(EVENT_ONLY_IF) | FIELD(SKIP_UNCHANGED) | FIELD(PRODUCER) |
        FIELD(OPTIONS) | FIELD(ONLY_FREE) | FIELD(CREATE),
    .complete = complete,
    .decide = restock,
    .replay = replay_event,
};
