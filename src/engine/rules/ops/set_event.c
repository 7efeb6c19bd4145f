/* Creating an event, and changing its settings. It cannot be a step, and needs no rows once it has
 * passed its checks, so it changes the event without the journal. */
#include "rules/changes.h"
#include "rules/ids/deletion.h"
#include "rules/kinds/kinds.h"
#include "rules/line/lanes.h"
#include "rules/line/lottery.h"
#include "rules/ops/only_if.h"
#include "rules/places/stock.h"
#include "rules/places/users.h"

/* A set_event on its way through the checks. */
typedef struct {
    const EventSettings *stated;
    EventSettings next;
    List option_changes;
    List removed_options;
} Setup;

static Fault complete(Request *request)
{
    EACH (const OptionChange, change, request->rare->option_changes)
        EACH (const char, name, request->rare->removed_options)
            if (strcmp(change->name, name) == 0)
                return (Fault){"remove_options", "names one that options also does"};
    return no_fault();
}

static Result check_fixed(Event *event, const Setup *setup)
{
    for (int i = 0; event->presence == EVENT_PRESENT && i < EVENT_SETTING_COUNT; i++) {
        const char *name = EVENT_SETTINGS[i].name;
        if (EVENT_SETTINGS[i].is_fixed && setup->next.values[i] != event->row.settings.values[i])
            return refuse_invalid(
                event, name,
                arena_format(event->arena, "%s is fixed when the event is created.", name));
    }
    return passed();
}

static int64_t reserved_by(const Context *context, const OptionSettings *settings)
{
    return time_has_come(settings->reserved_until_ms, context->now_ms) ? 0 : settings->reserved;
}

static bool reserves_too_much(const Context *context, Event *event, const Setup *setup)
{
    bool is_concerned = setup->stated->capacity != UNSTATED;
    int64_t reserved = 0;
    EACH (const Option, option, options_reserving(event))
        reserved += reserved_by(context, &option->row.settings);
    EACH (const char, name, setup->removed_options)
        reserved -= reserved_by(context, &options_find(event, name)->row.settings);
    EACH (const OptionChange, change, setup->option_changes) {
        OptionSettings settings = options_find(event, change->name)->row.settings;
        reserved -= reserved_by(context, &settings);
        settings_merge(settings.values, change->settings.values, OPTION_SETTING_COUNT);
        reserved += reserved_by(context, &settings);
        is_concerned |=
            change->settings.reserved != UNSTATED || change->settings.reserved_until_ms != UNSTATED;
    }
    return is_concerned && setup->next.capacity != NONE && reserved > setup->next.capacity;
}

static Result check_option_changes(const Context *context, Event *event, const Setup *setup)
{
    int64_t count = event->row.option_count;
    EACH (const char, name, setup->removed_options)
        count -= options_find(event, name)->exists;
    EACH (const OptionChange, change, setup->option_changes) {
        const Option *option = options_find(event, change->name);
        count += !option->exists;
        if (option->row.class_size && change->settings.capacity != UNSTATED)
            return refuse_invalid(event, "options",
                                  "A price class's capacity is the number of its seats.");
    }
    if (count > MAX_EVENT_OPTIONS)
        return refuse_invalid(event, "options", "An event can have at most 1000 options.");
    if (reserves_too_much(context, event, setup))
        return refuse_invalid(event, "options", "That reserves more than the event's capacity.");
    return passed();
}

static Result check_removed_options(Event *event, const Setup *setup)
{
    EACH (const char, name, setup->removed_options) {
        const Option *option = options_find(event, name);
        if (option->exists &&
            (option->row.class_size || option_is_taken(option) || lanes_use_option(event, option)))
            return describe_option_in_use(event, option);
    }
    return passed();
}

static void apply_options(Event *event, const Setup *setup)
{
    EACH (const char, name, setup->removed_options)
        options_remove(event, options_find(event, name));
    EACH (const OptionChange, change, setup->option_changes) {
        Option *option = options_find(event, change->name);
        options_create(event, option);
        settings_merge(option->row.settings.values, change->settings.values, OPTION_SETTING_COUNT);
        if (change->settings.capacity != UNSTATED)
            option->row.goods_missing = false;
    }
    options_review(event);
}

/* Some settings change what a transaction must load or do before it decides anything. */
static void review(const Context *context, Event *event, bool had_recount)
{
    bool limits_users = users_are_limited(context, event);
    bool counts_anew =
        limits_users != event->limits_users || (event->row.settings.recount && !had_recount);
    event->limits_users = limits_users;
    event->needs_commit |= (counts_anew && event->row.last_seq) ||
                           time_has_come(lottery_due_ms(context, event), context->now_ms);
}

static Result set_event(Context *context, Event *event, const Request *request)
{
    const RareFields *fields = request->rare;
    Setup setup = {fields->settings, event->row.settings, fields->option_changes,
                   fields->removed_options};
    settings_merge(setup.next.values, setup.stated->values, EVENT_SETTING_COUNT);
    PASS_OR_RETURN(only_if_check_event(event, &fields->only_if));
    PASS_OR_RETURN(check_fixed(event, &setup));
    PASS_OR_RETURN(kinds_check_settings(event, setup.stated, &setup.next));
    PASS_OR_RETURN(lottery_check_settings(context, event, setup.stated, &setup.next));
    PASS_OR_RETURN(check_option_changes(context, event, &setup));
    PASS_OR_RETURN(check_removed_options(event, &setup));

    bool had_recount = event->row.settings.recount;
    deletion_create_event(context, event);
    event->row.settings = setup.next;
    event->kind = kind_of(&setup.next);
    if (setup.stated->capacity != UNSTATED)
        stock_accept_capacity(event);
    apply_options(event, &setup);
    review(context, event, had_recount);
    changes_add(context, event, CHANGE_EVENT);
    return describe_event(context, event);
}

const OpRules SET_EVENT_OP = {
    "set_event",
    OP_MAY_CREATE_EVENT,
    FIELD(SETTINGS) | FIELD(OPTION_CHANGES) | FIELD(REMOVE_OPTIONS) | FIELD(CREATE) |
        FIELD(EVENT_ONLY_IF),
    .complete = complete,
    .decide = set_event,
    .replay = replay_event,
};
