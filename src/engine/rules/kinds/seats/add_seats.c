/* Adding a run of seats, or continuing one. It cannot be a step, and needs no rows once it has
 * passed its checks. */
#include <inttypes.h>
#include <stdlib.h>

#include "rules/changes.h"
#include "rules/kinds/seats/seat_kind.h"
#include "rules/kinds/seats/seats.h"
#include "rules/line/lanes.h"
#include "rules/ops/op.h"

/* The seats that a request adds. */
typedef struct {
    const char *row;
    Option *price_class;
    List labels, names;
    int64_t after; /* The seat that they follow, or NONE. */
} Addition;

static Fault complete(Request *request)
{
    const RareFields *fields = request->rare;
    FieldSet range = request->stated & (FIELD(FROM) | FIELD(TO));
    if (!fields->row && !fields->after)
        return (Fault){"row", "is required"};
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
        list_append(&names, arena, runs_make_name(arena, row, label));
    return names;
}

static Result read_after(Context *context, Event *event, const RareFields *fields,
                         Addition *addition)
{
    Numbers found;
    const char *unknown;
    if (seats_need_named(context, event, (List){(void *[]){(void *)fields->after}, 1}, &found,
                         &unknown))
        return needs_rows();
    if (unknown)
        return refuse_invalid(
            event, "after", arena_format(event->arena, "This event has no seat \"%s\".", unknown));
    int64_t seat = found.items[0];
    if (!runs_is_last_seat(event, seat))
        return refuse_invalid(event, "after", "That is not the last seat of its run.");
    if (addition->row && strcmp(addition->row, runs_seat_row(event, seat)) != 0)
        return refuse_invalid(event, "row", "The seat that they follow is in another row.");
    if (addition->price_class && addition->price_class != runs_seat_class(event, seat))
        return refuse_invalid(event, "option",
                              "The seat that they follow is of another price class.");
    *addition = (Addition){runs_seat_row(event, seat), runs_seat_class(event, seat), .after = seat};
    return passed();
}

static Result read_addition(Context *context, Event *event, const RareFields *fields,
                            Addition *addition)
{
    PASS_OR_RETURN(seats_check_is_seated(event));
    *addition = (Addition){fields->row, fields->option ? options_find(event, fields->option) : NULL,
                           .after = NONE};
    if (fields->after)
        PASS_OR_RETURN(read_after(context, event, fields, addition));
    addition->labels = labels_of(event->arena, fields);
    addition->names = names_of(event->arena, addition->row, addition->labels);
    bool needs_rows_now = seats_need_names(context, event, addition->names);
    needs_rows_now |= !fields->after && runs_need_last(context, event);
    return needs_rows_now ? needs_rows() : passed();
}

static void prefetch(Context *context, Event *event, const Request *request)
{
    read_addition(context, event, request->rare, &(Addition){0});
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

static Result add_run(Context *context, Event *event, const Addition *addition, Numbers *seats)
{
    if (event->row.run_count >= MAX_EVENT_RUNS)
        return refuse_invalid(event, "row",
                              "An event can have at most 200,000 runs, removed ones included.");
    *seats = runs_add(context, event, addition->row, addition->labels, addition->price_class);
    return passed();
}

static Result continue_run(Context *context, Event *event, const Addition *addition, Numbers *seats)
{
    *seats = runs_number_after(event, addition->after, addition->labels);
    if (!seats->count)
        return refuse_invalid(event, "after",
                              "A run can have at most 1000 seats, removed ones included.");
    runs_extend(context, event, *seats, addition->labels);
    return passed();
}

static void count_seats(Event *event, Option *price_class, int64_t count)
{
    event->row.seat_count += count;
    event->row.settings.capacity += count;
    if (!price_class)
        return;
    options_create(event, price_class);
    if (!price_class->row.class_size)
        price_class->row.settings.capacity = 0;
    price_class->row.settings.capacity += count;
    price_class->row.class_size += count;
    options_review(event);
}

static Result add_seats(Context *context, Event *event, const Request *request)
{
    Addition addition = {0};
    Numbers seats = {0};
    PASS_OR_RETURN(read_addition(context, event, request->rare, &addition));
    PASS_OR_RETURN(check_names(event, addition.names));
    PASS_OR_RETURN(check_class(event, addition.price_class));
    PASS_OR_RETURN(addition.after == NONE ? add_run(context, event, &addition, &seats)
                                          : continue_run(context, event, &addition, &seats));
    REQUIRE(seats.items && seats.count == addition.names.count);
    EACH (const char, name, addition.names)
        seats_add(event, name, seats.items[name_index]);
    count_seats(event, addition.price_class, seats.count);
    changes_add(context, event, CHANGE_EVENT);
    Result result = describe_event(context, event);
    reply_add_number(result.reply, event->arena, "added", seats.count);
    return result;
}

const OpRules ADD_SEATS_OP = {
    "add_seats",
    .fields = FIELD(ROW) | FIELD(LABELS) | FIELD(FROM) | FIELD(TO) | FIELD(OPTION) | FIELD(AFTER),
    .complete = complete,
    .prefetch = prefetch,
    .decide = add_seats,
    .replay = replay_event,
};
