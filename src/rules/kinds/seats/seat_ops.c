/* Ops on the plan of a hall. Neither can be a step, and neither needs rows once it has passed its
 * checks. */
#include <inttypes.h>
#include <stdlib.h>

#include "rules/changes.h"
#include "rules/kinds/seats/seat_kind.h"
#include "rules/kinds/seats/seats.h"
#include "rules/ops/op.h"
#include "rules/parts/lanes.h"

static Fault complete_add(Request *request)
{
    const RareFields *fields = request->rare;
    uint64_t range = request->stated & (FIELD(FROM) | FIELD(TO));
    if (fields->labels.count)
        return range ? (Fault){"labels", "cannot go with from and to"} : no_fault();
    if (!range)
        return (Fault){"labels", "is required, or else from and to"};
    if (range != (FIELD(FROM) | FIELD(TO)))
        return (Fault){range == FIELD(FROM) ? "to" : "from", "is required"};
    if (llabs(fields->to - fields->from) >= MAX_RUN_SEATS)
        return (Fault){"to", "makes a run of more than 1000 seats"};
    return no_fault();
}

static List labels_of(Arena *arena, const RareFields *fields)
{
    List labels = fields->labels;
    int64_t step = fields->to < fields->from ? -1 : 1;
    for (int64_t n = fields->from; !fields->labels.count && n != fields->to + step; n += step)
        list_append(&labels, arena, arena_format(arena, "%" PRId64, n));
    return labels;
}

static List names_of(Arena *arena, const char *row, List labels)
{
    List names = {0};
    EACH (const char, label, labels)
        list_append(&names, arena, arena_format(arena, "%s-%s", row, label));
    return names;
}

static bool need_for_adding(Context *context, Event *event, List names)
{
    bool needs_names = seats_need_names(context, event, names);
    return runs_need_last(context, event) || needs_names;
}

static void prefetch_add(Context *context, Event *event, const Request *request)
{
    if (event->row.settings.seats)
        need_for_adding(
            context, event,
            names_of(event->arena, request->rare->row, labels_of(event->arena, request->rare)));
}

static Result check_is_seated(const Event *event)
{
    return event->row.settings.seats ? passed()
                                     : refuse_invalid(event, "event", "This event has no seats.");
}

static Result check_names(Event *event, List names)
{
    if (event->row.seat_count + names.count > MAX_EVENT_SEATS)
        return refuse_invalid(event, "labels", "An event can have at most 200,000 seats.");
    List sorted = {arena_clone(event->arena, names.items, names.count * sizeof(void *)),
                   names.count};
    list_sort_texts(&sorted);
    EACH (const char, name, sorted) {
        if (strlen(name) > MAX_NAME_BYTES)
            return refuse_invalid(event, "labels", "A seat's name would be longer than 255 bytes.");
        if (seats_find(event, name) != NONE ||
            (name_index && strcmp(name, sorted.items[name_index - 1]) == 0))
            return refuse_invalid(
                event, "labels",
                arena_format(event->arena, "There is a seat \"%s\" already.", name));
    }
    return passed();
}

static Result check_class(const Event *event, const Option *price_class)
{
    if (!price_class || price_class->row.class_size)
        return passed();
    if (!price_class->exists && event->row.option_count == MAX_EVENT_OPTIONS)
        return refuse_invalid(event, "option", "An event can have at most 1000 options.");
    return option_is_taken(price_class) || lanes_use_option(event, price_class)
               ? describe_option_in_use(event, price_class)
               : passed();
}

static void add_capacity(Event *event, Option *price_class, int64_t count)
{
    event->row.settings.capacity += count;
    if (price_class)
        price_class->row.settings.capacity += count;
}

static void add_to_class(Event *event, Option *price_class, int64_t count)
{
    options_create(event, price_class);
    if (!price_class->row.class_size)
        price_class->row.settings.capacity = 0;
    price_class->row.class_size += count;
    options_review(event);
}

static Result add_seats(Context *context, Event *event, const Request *request)
{
    const RareFields *fields = request->rare;
    PASS_OR_RETURN(check_is_seated(event));
    List labels = labels_of(event->arena, fields);
    List names = names_of(event->arena, fields->row, labels);
    Option *price_class = fields->option ? options_find(event, fields->option) : NULL;
    if (need_for_adding(context, event, names))
        return needs_rows();
    PASS_OR_RETURN(check_names(event, names));
    PASS_OR_RETURN(check_class(event, price_class));

    if (price_class)
        add_to_class(event, price_class, names.count);
    int64_t first_seat = runs_add(context, event, fields->row, labels, price_class);
    EACH (const char, name, names)
        seats_add(context, event, name, first_seat + name_index);
    event->row.seat_count += names.count;
    add_capacity(event, price_class, names.count);
    changes_add(context, event, CHANGE_EVENT);
    Result result = describe_event(context, event);
    reply_add_number(result.reply, event->arena, "added", names.count);
    return result;
}

static Numbers seats_in_state(Event *event, Numbers seats, char state)
{
    Numbers found = {0};
    for (uint32_t i = 0; i < seats.count; i++)
        if (runs_seat_state(event, seats.items[i]) == state)
            numbers_append(&found, event->arena, seats.items[i]);
    return found;
}

static Result block_seats(Context *context, Event *event, const Request *request)
{
    bool unblocks = request->rare->unblocks;
    Numbers seats = {0};
    PASS_OR_RETURN(check_is_seated(event));
    PASS_OR_RETURN(seats_find_named(context, event, request, &seats));
    Numbers taken = seats_in_state(event, seats, SEAT_TAKEN);
    if (taken.count && !unblocks) {
        Reply *reply = reply_new(event, STATUS_IN_USE, "Some of these seats are taken.");
        /* With more, a remembered refusal might not fit into its column. */
        taken.count = MIN_OF(taken.count, (uint32_t)MAX_SEATED_QUANTITY);
        reply->seats = seats_names(event, taken);
        return decided(reply);
    }
    Numbers changing = seats_in_state(event, seats, unblocks ? SEAT_BLOCKED : SEAT_FREE);
    runs_set_seats(context, event, changing, unblocks ? SEAT_FREE : SEAT_BLOCKED);
    for (uint32_t i = 0; i < changing.count; i++)
        add_capacity(event, runs_seat_class(event, changing.items[i]), unblocks ? 1 : -1);
    changes_add(context, event, CHANGE_EVENT);
    return describe_event(context, event);
}

const OpRules ADD_SEATS_OP = {
    "add_seats",
    .fields = FIELD(ROW) | FIELD(LABELS) | FIELD(FROM) | FIELD(TO) | FIELD(OPTION),
    .required = FIELD(ROW),
    .complete = complete_add,
    .prefetch = prefetch_add,
    .decide = add_seats,
    .replay = replay_event,
};

const OpRules BLOCK_SEATS_OP = {
    "block_seats",
    .fields = FIELD(SEATS) | FIELD(BLOCKED),
    .required = FIELD(SEATS),
    .decide = block_seats,
    .replay = replay_event,
};
