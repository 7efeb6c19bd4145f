#include "rules/places/sale_times.h"

#include "rules/line/lottery_state.h"
#include "rules/places/options.h"

typedef struct {
    int64_t time_ms;
    const Option *option; /* Whose time it is, or NULL for the event's. */
} Bound;

typedef struct {
    Bound opens, closes;
} Window;

#define ALWAYS_OPEN ((Window){{NONE}, {NONE}})

static Window window_of(const Event *event)
{
    return (Window){{event->row.settings.opens_ms}, {event->row.settings.closes_ms}};
}

/* The options' own times replace those of `usual`. Of equal times, the first option's counts. */
static Window window_with(const OptionSet *options, Window usual)
{
    Window own = ALWAYS_OPEN;
    EACH (const Option, option, options->options) {
        const OptionSettings *settings = &option->row.settings;
        if (settings->opens_ms > own.opens.time_ms)
            own.opens = (Bound){settings->opens_ms, option};
        if (earlier_of(own.closes.time_ms, settings->closes_ms) != own.closes.time_ms)
            own.closes = (Bound){settings->closes_ms, option};
    }
    return (Window){own.opens.option ? own.opens : usual.opens,
                    own.closes.option ? own.closes : usual.closes};
}

/* A change that adds no places must still meet the windows of the options that it gains, or it
 * would be a way round those windows. */
static Window window_for(Context *context, Event *event, const RegistrationRow *row,
                         const RegistrationRow *next)
{
    OptionSet *options = options_set(event, next->options);
    if (registration_grows(row, next))
        return window_with(options, window_of(event));
    return window_with(options_gained(context, event, options, options_set(event, row->options)),
                       ALWAYS_OPEN);
}

static Result refuse_outside(Event *event, Status status, Bound bound, const char *words)
{
    const char *option = bound.option ? bound.option->row.name : NULL;
    Result result =
        refuse(event, status,
               option ? arena_format(event->arena, "The option \"%s\" %s.", option, words)
                      : arena_format(event->arena, "This event %s.", words));
    result.reply->option = option;
    return result;
}

static Result refuse_not_open(Event *event, Bound opens)
{
    Result result = refuse_outside(event, STATUS_NOT_OPEN, opens, "is not open yet");
    reply_add_number(result.reply, event->arena, "opens_at", opens.time_ms)->is_time = true;
    return result;
}

static Result refuse_before_draw(const Context *context, const Event *event,
                                 const RegistrationRow *row)
{
    if (state_is_live(row->state))
        return refuse(event, STATUS_NOT_OPEN, "No places are given out until the draw.");
    return refuse(event, STATUS_NOT_OPEN,
                  lottery_is_open(context, event)
                      ? "Until the draw, only a request that can wait is taken."
                      : "Entries have closed, and the draw is to come.");
}

/* Why a sale is not open, in the order in which the protocol ranks the causes. */
typedef enum {
    SALE_OPEN,
    SALE_CANCELLED,
    SALE_BEFORE_WINDOW,
    SALE_BEFORE_DRAW,
    SALE_AFTER_WINDOW,
} Sale;

static Sale sale_within(const Context *context, const Event *event, Window window, bool awaits_draw)
{
    if (event->row.cancelled)
        return SALE_CANCELLED;
    if (window.opens.time_ms > context->now_ms)
        return SALE_BEFORE_WINDOW;
    if (awaits_draw)
        return SALE_BEFORE_DRAW;
    return time_has_come(window.closes.time_ms, context->now_ms) ? SALE_AFTER_WINDOW : SALE_OPEN;
}

Result sale_times_check(Context *context, Event *event, const RegistrationRow *row,
                        const RegistrationRow *next, int64_t overrides)
{
    bool has_window = !(overrides & OVERRIDE_WINDOW);
    Window window = has_window ? window_for(context, event, row, next) : ALWAYS_OPEN;
    bool takes_places = state_takes_places(next->state) && registration_grows(row, next);
    bool awaits_draw = takes_places && lottery_is_undrawn(event) && !(overrides & OVERRIDE_LINE);

    switch (sale_within(context, event, window, awaits_draw)) {
    case SALE_CANCELLED:
        return refuse(event, STATUS_CLOSED, "This event has been cancelled.");
    case SALE_BEFORE_WINDOW:
        return refuse_not_open(event, window.opens);
    case SALE_BEFORE_DRAW:
        return refuse_before_draw(context, event, row);
    case SALE_AFTER_WINDOW:
        return refuse_outside(event, STATUS_CLOSED, window.closes, "has closed");
    case SALE_OPEN:
        break;
    }
    if (has_window && state_is_live(row->state) &&
        time_has_come(event->row.settings.changes_until_ms, context->now_ms))
        return refuse(event, STATUS_CLOSED, "Registrations can no longer be changed.");
    return passed();
}

const char *sale_times_state(const Context *context, const Event *event)
{
    static const char *const NAMES[] = {
        [SALE_OPEN] = "open",
        [SALE_CANCELLED] = "cancelled",
        [SALE_BEFORE_WINDOW] = "not_open",
        [SALE_BEFORE_DRAW] = "not_open",
        [SALE_AFTER_WINDOW] = "closed",
    };
    bool awaits_draw = lottery_is_undrawn(event) && !lottery_is_open(context, event);
    return NAMES[sale_within(context, event, window_of(event), awaits_draw)];
}
