/* The one table of settings, and how each kind of value is read and shown. */
#pragma once

#include "base/buffer.h"
#include "base/config.h"
#include "base/problem.h"

typedef enum {
    SETTING_TEXT,
    SETTING_SECRET,
    SETTING_NUMBER,
    SETTING_BOOLEAN,
    SETTING_PREFIX,
    SETTING_HOSTS,    /* host[:port],... */
    SETTING_LISTENER, /* host:port */
} SettingKind;

typedef struct {
    const char *section;
    const char *key;
    size_t offset; /* In Config. */
    SettingKind kind;
    const char *fallback; /* The default, or NULL for none. */
    int64_t least, most;  /* For a number. */
} Setting;

/* Ends at an entry whose section is NULL. */
extern const Setting SETTINGS[];

/* An empty value restores the default. The problem says what was expected. */
bool setting_assign(const Setting *setting, Config *config, const char *value, Problem *problem);

/* Adds the value, nothing if it is unset, and "(hidden)" in place of a secret. */
void setting_show(const Setting *setting, const Config *config, Buffer *out);
