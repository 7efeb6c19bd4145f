/* Deliveries, write-offs, stock takes, and goods that are on their way. */
#include "rules/changes.h"
#include "rules/ids/deletion.h"
#include "rules/kinds/kind.h"
#include "rules/ops/only_if.h"
#include "rules/places/stock.h"

#define AMOUNT_FIELDS \
    (FIELD(SUPPLY) | FIELD(ON_HAND) | FIELD(ON_SHELF) | FIELD(INCOMING) | FIELD(ARRIVED))

/* The amounts that are added as they are, to options too. */
#define DIFFERENCE_FIELDS (FIELD(SUPPLY) | FIELD(INCOMING))

static const char *amount_field(const Request *request)
{
    return FIELDS[fields_first(request->stated & AMOUNT_FIELDS)].name;
}

static Fault complete(Request *request)
{
    FieldSet amounts = request->stated & AMOUNT_FIELDS;
    FieldSet later_amounts = amounts & (amounts - 1);
    if (!amounts)
        return (Fault){"quantity", "or on_shelf, on_hand, incoming or arrived is required"};
    if (later_amounts)
        return (Fault){FIELDS[fields_first(later_amounts)].name,
                       amounts & FIELD(SUPPLY)     ? "cannot go with quantity"
                       : amounts & FIELD(ON_HAND)  ? "cannot go with on_hand"
                       : amounts & FIELD(ON_SHELF) ? "cannot go with on_shelf"
                                                   : "cannot go with incoming"};
    if (amounts & DIFFERENCE_FIELDS && !request->rare->supply && !request->rare->incoming)
        return (Fault){amount_field(request), "must not be 0"};
    if (!(amounts & DIFFERENCE_FIELDS) && request->options.count)
        return (Fault){"options", "goes only with quantity or incoming"};
    if (request->stated & FIELD(WAS_ON_SHELF) && amounts != FIELD(ON_SHELF))
        return (Fault){"was_on_shelf", "goes only with on_shelf"};
    return no_fault();
}

static Result check_event(const Event *event, const Request *request)
{
    if (event->kind->restock_refusal)
        return refuse_invalid(event, "event", event->kind->restock_refusal);
    if (event->row.settings.capacity == NONE &&
        (!request->options.count || request->rare->incoming))
        return refuse_invalid(event, "event", "This event has no limit to add to.");
    return passed();
}

/* A request that speaks of the event's past does not create it. */
static Result check_exists(const Event *event, const RareFields *fields)
{
    bool has_past = fields->was_on_shelf || fields->arrived || fields->incoming < 0;
    return event->presence == EVENT_ABSENT && has_past
               ? refuse(event, STATUS_UNKNOWN_EVENT, "There is no such event.")
               : passed();
}

static Result check_incoming(const Event *event, const RareFields *fields)
{
    if (fields->arrived - fields->incoming <= event->row.incoming)
        return passed();
    Result result = refuse(event, STATUS_TOO_MANY, "That is more than is on its way.");
    reply_add_number(result.reply, event->arena, "incoming", event->row.incoming);
    return result;
}

/* What is there and not sold, as recorded. Sales count against the goods that have arrived first.
 */
static int64_t recorded_on_hand(const EventRow *row)
{
    int64_t unsold = row->settings.capacity - row->tally.confirmed;
    return unsold - MIN_OF(row->incoming, MAX_OF(unsold, 0));
}

/* By how much the capacity changes. For a stock take, that is what it found less what was recorded.
 */
static int64_t supply_of(const EventRow *row, const Request *request)
{
    const RareFields *fields = request->rare;
    if (request->stated & FIELD(WAS_ON_SHELF))
        return fields->on_shelf - fields->was_on_shelf;
    if (request->stated & FIELD(ON_SHELF))
        return fields->on_shelf - stock_on_shelf(row);
    if (request->stated & FIELD(ON_HAND))
        return fields->on_hand - recorded_on_hand(row);
    return fields->supply + fields->incoming;
}

static bool writes_off_incoming(const Event *event, const Request *request, int64_t supply)
{
    return supply < 0 && event->row.incoming && !request->rare->incoming &&
           -supply > stock_on_shelf(&event->row);
}

static Result check_is_free(const Event *event, const Request *request, List options,
                            int64_t supply)
{
    const char *message = "That is more than is available.";
    if (event_available(event) != NONE && -supply > event_available(event))
        return describe_available(event, NULL, message);
    if (writes_off_incoming(event, request, supply))
        return describe_available(event, NULL, "That is more than is on the shelf.");
    EACH (const Option, option, options) {
        int64_t available = tally_available(option->row.tally, option->row.settings.capacity);
        if (available != NONE && -supply > available)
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
    if (writes_off_incoming(event, request, supply))
        return refuse_invalid(event, amount_field(request),
                              "That would write off goods that have not arrived: lower incoming.");
    bool leaves = leaves_range(event->row.settings.capacity, supply);
    EACH (const Option, option, options)
        leaves |= leaves_range(option->row.settings.capacity, supply);
    return leaves ? refuse_invalid(event, amount_field(request),
                                   "That would take capacity outside 0 to 10^12.")
                  : passed();
}

static void supply_places(Context *context, Event *event, const RareFields *fields, List options,
                          int64_t supply)
{
    deletion_create_event(context, event);
    stock_add_to_limits(context, event, options, supply);
    ADD(context, event->row.incoming, fields->incoming - fields->arrived);
    if (supply < 0)
        stock_note_missing(context, event, options);
    stock_record_supply(context, event, fields->producer, supply);
    changes_add(context, event, CHANGE_EVENT);
}

static Result restock(Context *context, Event *event, const Request *request)
{
    const RareFields *fields = request->rare;
    const OptionSet *options = options_set_of(context, event, request->options);
    PASS_OR_RETURN(check_event(event, request));
    PASS_OR_RETURN(options_check(event, options));
    PASS_OR_RETURN(check_exists(event, fields));
    PASS_OR_RETURN(only_if_check_event(event, &fields->only_if));
    PASS_OR_RETURN(check_incoming(event, fields));

    int64_t supply = supply_of(&event->row, request);
    if (fields->only_free)
        PASS_OR_RETURN(check_is_free(event, request, options->options, supply));
    PASS_OR_RETURN(check_range(event, request, options->options, supply));

    bool creates = event->presence == EVENT_ABSENT;
    if (supply || fields->arrived || creates || !fields->skips_unchanged)
        supply_places(context, event, fields, options->options, supply);
    Result result = describe_event(context, event);
    if (creates)
        reply_add_number(result.reply, event->arena, "created", true)->is_flag = true;
    return result;
}

const OpRules RESTOCK_OP = {
    "restock",
    OP_MAY_BE_STEP | OP_MAY_CREATE_EVENT,
    AMOUNT_FIELDS | FIELD(WAS_ON_SHELF) | FIELD(EVENT_ONLY_IF) | FIELD(SKIP_UNCHANGED) |
        FIELD(PRODUCER) | FIELD(OPTIONS) | FIELD(ONLY_FREE) | FIELD(CREATE),
    .complete = complete,
    .decide = restock,
    .replay = replay_event,
};
