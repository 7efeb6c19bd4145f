/* An event's options, and the sets of them that registrations have. All of an event's options are
 * loaded before anything is decided. The event's arena owns them. */
#pragma once

#include "rules/needs.h"
#include "rules/result.h"

typedef struct {
    const char *name;
    OptionSettings settings;
    Tally tally;
    int64_t entered;
    int64_t goods_missing; /* See stock.h. */
    int64_t class_size;    /* Above 0, it is a price class: that many places are its alone. */
} OptionRow;

typedef struct {
    OptionRow row;
    const OptionRow *stored; /* NULL if it has no row. */
    bool exists;             /* Otherwise it was only named, or has been removed. */

    int64_t set_aside;
    int64_t reserved_set_aside; /* How much of the event's set_aside came out of its reserve. */
} Option;

/* One combination of options, shared by all who have it, so sets compare as pointers. */
typedef struct {
    const char *json; /* A sorted array, or NULL for no options. */
    List options;     /* Option, sorted by name. */
    bool is_held_up;  /* One who is in line for it has set places aside. */
} OptionSet;

bool options_need(Context *context, Event *event);

/* Copies the options as an earlier batch leaves them, in place of loading them. */
void options_take_over(Context *context, Event *event, const Event *earlier);

/* A list of Option. It includes those that were named but do not exist. */
List options_all(const Event *event);

/* Option: those that exist and have a `reserved`, in force or not. */
List options_reserving(const Event *event);

/* Option: those that are price classes. */
List options_classes(const Event *event);

/* Finds the option. For an unknown name it makes an entry that is marked as not existing, and
 * borrows the name. */
Option *options_find(Event *event, const char *name);

/* Makes the option exist, with its default settings, unless it exists already. There is no undoing
 * this function or the next. */
void options_create(Event *event, Option *option);
void options_remove(Event *event, Option *option);

/* Call it after changing any option's settings, or a price class's size. */
void options_review(Event *event);
bool options_limit_users(const Event *event);

/* Both give the shared set: the first from sorted names, the second from a row's JSON. */
OptionSet *options_set_of(Context *context, Event *event, List names);
OptionSet *options_set(Event *event, const char *json);

/* The set with `in` in place of `out`. Either may be NULL. */
OptionSet *options_swap(Context *context, Event *event, const OptionSet *set, const Option *out,
                        const Option *in);

/* Those of `set` that `other` lacks. */
OptionSet *options_gained(Context *context, Event *event, OptionSet *set, const OptionSet *other);

/* The set's first price class, or NULL; and how many it has. */
Option *options_class_of(const OptionSet *set);
int options_class_count(const OptionSet *set);

/* Checks that the options all exist, and that at most one is a price class. */
Result options_check(Event *event, const OptionSet *set);

/* Checks that the set has at least the event's `min_options`. */
Result options_check_enough(Event *event, const OptionSet *set);

/* Whether any registration has places in it, or has entered a lottery with it. */
static inline bool option_is_taken(const Option *option)
{
    return tally_has_registrations(option->row.tally) || option->row.entered;
}

void options_write(Context *context, Event *event);
