/* The settings of an event and of its options. These tables declare them for the parser, the
 * fingerprint and the replies. Their order is part of stored fingerprints: add at the end. */
#pragma once

#include <stdbool.h>

#include "rules/limits.h"

#define EVENT_SETTING_COUNT 19
#define OPTION_SETTING_COUNT 6

/* In a set_event: the setting stays as it is. */
#define UNSTATED (INT64_MIN + 1)

typedef union {
    struct {
        int64_t capacity;
        int64_t max_per_user;
        int64_t opens_ms;
        int64_t closes_ms;
        int64_t codes_expire_ms;
        int64_t hold_seconds;
        int64_t offer_seconds;
        int64_t waitlist;
        int64_t waitlist_fill;
        int64_t codes;
        int64_t case_sensitive;
        int64_t recount;
        int64_t changes_until_ms;
        int64_t promote_until_ms;
        int64_t entries_until_ms;
        int64_t draw_manual;
        int64_t seats;
        int64_t no_lone_seats;
        int64_t min_options;
    };
    int64_t values[EVENT_SETTING_COUNT];
} EventSettings;

typedef union {
    struct {
        int64_t capacity;
        int64_t reserved;
        int64_t reserved_until_ms;
        int64_t opens_ms;
        int64_t closes_ms;
        int64_t max_per_user;
    };
    int64_t values[OPTION_SETTING_COUNT];
} OptionSettings;

typedef enum {
    FORM_LIMIT, /* From `least` to MAX_CAPACITY, or NONE. */
    FORM_NUMBER,
    FORM_TIME, /* Or NONE. */
    FORM_BOOLEAN,
    FORM_WORD, /* The index of one of its two words. */
} SettingForm;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is that of the tables. */
typedef struct {
    const char *name;
    SettingForm form;
    int64_t initial;
    int64_t least, most;
    const char *words[2];
    bool is_fixed; /* When the event is created. */
} EventSetting;

extern const EventSetting EVENT_SETTINGS[EVENT_SETTING_COUNT];
extern const EventSetting OPTION_SETTINGS[OPTION_SETTING_COUNT];

void settings_initialise(int64_t *values, const EventSetting *table, int count);

/* Copies each of `stated` that is not UNSTATED into `values`. */
void settings_merge(int64_t *values, const int64_t *stated, int count);

/* What is left of an option's reserve while `taken` places are held or confirmed with it. */
int64_t option_unused_reserve(const OptionSettings *settings, int64_t taken, int64_t now_ms);
