#include "rules/places/options.h"

#include "base/json_text.h"
#include "base/map.h"
#include "rules/changes.h"

typedef struct Options {
    const Need *need;
    List all;
    List reserving;
    List classes;
    bool limit_users;
    Map by_name;
    Map sets;
    OptionSet empty_set;
} Options;

Option *options_find(Event *event, const char *name)
{
    Options *options = EVENT_PART(event, options);
    Option **slot = (Option **)map_slot(&options->by_name, event->arena, name);
    if (!*slot) {
        *slot = ARENA_NEW(event->arena, Option);
        (*slot)->row.name = name;
        settings_initialise((*slot)->row.settings.values, OPTION_SETTINGS, OPTION_SETTING_COUNT);
        list_append(&options->all, event->arena, *slot);
    }
    return *slot;
}

static void review(Event *event, Option *option)
{
    if (option->row.settings.reserved)
        list_append(&event->options->reserving, event->arena, option);
    if (option->row.class_size)
        list_append(&event->options->classes, event->arena, option);
    event->options->limit_users |= option->row.settings.max_per_user != NONE;
}

static void receive_option(Context *context, const Need *need, const void *row)
{
    const OptionRow *stored = arena_clone(&context->arena, row, sizeof *stored);
    Option *option = options_find(need->event, stored->name);
    *option = (Option){.row = *stored, .stored = stored, .exists = true};
    review(need->event, option);
}

bool options_need(Context *context, Event *event)
{
    return need_once(context, &EVENT_PART(event, options)->need,
                     (Need){NEED_OPTIONS, .event = event, .receive = receive_option,
                            .limit = event->row.option_count});
}

void options_take_over(Context *context, Event *event, const Event *earlier)
{
    static const Need LOADED = {.is_loaded = true};
    if (!event->row.option_count)
        return;
    EVENT_PART(event, options)->need = &LOADED;
    EACH (const Option, option, options_all(earlier)) {
        OptionRow row = option->row;
        row.name = arena_copy_text(event->arena, row.name);
        if (option->exists)
            receive_option(context, &(Need){.event = event}, &row);
    }
}

List options_all(const Event *event)
{
    return event->options ? event->options->all : (List){0};
}

List options_reserving(const Event *event)
{
    return event->options ? event->options->reserving : (List){0};
}

List options_classes(const Event *event)
{
    return event->options ? event->options->classes : (List){0};
}

bool options_limit_users(const Event *event)
{
    return event->options && event->options->limit_users;
}

void options_review(Event *event)
{
    Options *options = EVENT_PART(event, options);
    options->reserving.count = options->classes.count = 0;
    options->limit_users = false;
    EACH (Option, option, options->all)
        review(event, option);
}

void options_create(Event *event, Option *option)
{
    event->row.option_count += !option->exists;
    option->exists = true;
}

void options_remove(Event *event, Option *option)
{
    event->row.option_count -= option->exists;
    *option = (Option){.row.name = option->row.name, .stored = option->stored};
    settings_initialise(option->row.settings.values, OPTION_SETTINGS, OPTION_SETTING_COUNT);
}

OptionSet *options_set(Event *event, const char *json)
{
    Options *options = EVENT_PART(event, options);
    if (!json || json[1] == ']')
        return &options->empty_set;
    OptionSet *set = map_get(&options->sets, json);
    if (set)
        return set;
    set = ARENA_NEW(event->arena, OptionSet);
    set->json = arena_copy_text(event->arena, json);
    EACH (const char, name, json_read_names(event->arena, json))
        list_append(&set->options, event->arena, options_find(event, name));
    *map_slot(&options->sets, event->arena, set->json) = set;
    return set;
}

OptionSet *options_set_of(Context *context, Event *event, List names)
{
    if (!names.count)
        return options_set(event, NULL);
    buffer_clear(&context->scratch);
    json_add_names(&context->scratch, names);
    return options_set(event, buffer_text(&context->scratch));
}

OptionSet *options_swap(Context *context, Event *event, const OptionSet *set, const Option *out,
                        const Option *in)
{
    List names = {0};
    EACH (const Option, option, set->options)
        if (option != out && option != in)
            list_append(&names, event->arena, option->row.name);
    if (in)
        list_append(&names, event->arena, in->row.name);
    list_sort_texts(&names);
    return options_set_of(context, event, names);
}

OptionSet *options_gained(Context *context, Event *event, OptionSet *set, const OptionSet *other)
{
    if (!other->options.count)
        return set;
    List names = {0};
    EACH (const Option, option, set->options)
        if (!list_has(other->options, option))
            list_append(&names, event->arena, option->row.name);
    return options_set_of(context, event, names);
}

Option *options_class_of(const OptionSet *set)
{
    EACH (Option, option, set->options)
        if (option->row.class_size)
            return option;
    return NULL;
}

int options_class_count(const OptionSet *set)
{
    int count = 0;
    EACH (const Option, option, set->options)
        count += option->row.class_size > 0;
    return count;
}

Result options_check(Event *event, const OptionSet *set)
{
    EACH (const Option, option, set->options)
        if (!option->exists)
            return refuse_invalid(
                event, "options",
                arena_format(event->arena, "This event has no option \"%s\".", option->row.name));
    if (options_class_count(set) > 1)
        return refuse_invalid(event, "options",
                              "A registration has one price class: mix them in an all.");
    return passed();
}

Result options_check_enough(Event *event, const OptionSet *set)
{
    int64_t least = event->row.settings.min_options;
    if (set->options.count >= least)
        return passed();
    return refuse_invalid(event, "options",
                          arena_format(event->arena, "This event needs at least %d option%s.",
                                       (int)least, least == 1 ? "" : "s"));
}

static bool is_as_stored(const Option *option)
{
    const size_t start = offsetof(OptionRow, settings);
    return option->exists && option->stored &&
           memcmp((const char *)&option->row + start, (const char *)option->stored + start,
                  sizeof(OptionRow) - start) == 0;
}

void options_write(Context *context, Event *event)
{
    EACH (const Option, option, options_all(event))
        if (!is_as_stored(option))
            changes_write_row(context, event, TABLE_OPTIONS, option->exists ? &option->row : NULL,
                              option->stored);
}
