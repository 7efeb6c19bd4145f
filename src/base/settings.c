#include "base/settings.h"

#include <inttypes.h>
#include <strings.h>

#include "base/endpoint.h"
#include "base/memory.h"
#include "base/text.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): a member designator takes none. */
#define AT(group, name) .section = #group, .key = #name, .offset = offsetof(Config, group.name)
#define AT_TLS(group, name, member) \
    .section = #group, .key = #name, .offset = offsetof(Config, group.tls.member)
/* NOLINTEND(bugprone-macro-parentheses) */

const Setting SETTINGS[] = {
    {AT(redis, host), SETTING_HOSTS, "127.0.0.1"},
    {AT(redis, port), SETTING_NUMBER, "6379", 1, 65535},
    {AT(redis, socket), SETTING_TEXT},
    {AT(redis, user), SETTING_TEXT},
    {AT(redis, password), SETTING_SECRET},
    {AT(redis, password_file), SETTING_TEXT},
    {AT(redis, db), SETTING_NUMBER, "0", 0, INT32_MAX},
    {AT(redis, prefix), SETTING_PREFIX, "headcount"},
    {AT(redis, sentinels), SETTING_HOSTS},
    {AT(redis, master), SETTING_TEXT},
    {AT(redis, sentinel_user), SETTING_TEXT},
    {AT(redis, sentinel_password), SETTING_SECRET},
    {AT(redis, sentinel_password_file), SETTING_TEXT},
    {AT_TLS(redis, tls, is_on), SETTING_BOOLEAN, "false"},
    {AT_TLS(redis, tls_ca, ca), SETTING_TEXT},
    {AT_TLS(redis, tls_cert, cert), SETTING_TEXT},
    {AT_TLS(redis, tls_key, key), SETTING_TEXT},
    {AT(database, host), SETTING_HOSTS, "127.0.0.1"},
    {AT(database, port), SETTING_NUMBER, "3306", 1, 65535},
    {AT(database, socket), SETTING_TEXT},
    {AT(database, user), SETTING_TEXT, "headcount"},
    {AT(database, password), SETTING_SECRET},
    {AT(database, password_file), SETTING_TEXT},
    {AT(database, name), SETTING_TEXT, "headcount"},
    {AT(database, connections), SETTING_NUMBER, "8", 1, MAX_CONNECTIONS},
    {AT(database, overlap), SETTING_NUMBER, "2", 1, 8},
    {AT_TLS(database, tls, is_on), SETTING_BOOLEAN, "false"},
    {AT_TLS(database, tls_ca, ca), SETTING_TEXT},
    {AT_TLS(database, tls_cert, cert), SETTING_TEXT},
    {AT_TLS(database, tls_key, key), SETTING_TEXT},
    {AT(servers, pinned), SETTING_BOOLEAN, "false"},
    {AT(metrics, listen), SETTING_LISTENER},
    {AT(feed, enabled), SETTING_BOOLEAN, "false"},
    {AT(feed, max_entries), SETTING_NUMBER, "1000000", 1, INT32_MAX},
    {AT(console, listen), SETTING_LISTENER, "127.0.0.1:8390"},
    {AT(console, password), SETTING_SECRET},
    {AT(console, password_file), SETTING_TEXT},
    {0},
};

static bool read_boolean(const char *value, bool *result)
{
    static const char *const WORDS[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        if (strcasecmp(value, WORDS[i]) == 0) {
            *result = i % 2;
            return true;
        }
    }
    return false;
}

static bool is_prefix(Span value)
{
    return value.length <= MAX_PREFIX_BYTES && text_is_utf8(value) && !text_has_control(value);
}

static bool check_text(SettingKind kind, const char *value, Problem *problem)
{
    const int any_port = 1;
    Endpoints list;
    switch (kind) {
    case SETTING_PREFIX:
        return is_prefix(span_of(value)) ||
               problem_set(problem, "must be up to %d bytes of UTF-8 with no control character",
                           MAX_PREFIX_BYTES);
    case SETTING_HOSTS:
        return endpoints_parse(value, any_port, &list) ||
               problem_set(problem, "must be up to %d host[:port] items, separated by commas",
                           MAX_ENDPOINTS);
    case SETTING_LISTENER:
        return endpoint_parse(span_of(value), 0, list.items) ||
               problem_set(problem, "must be host:port");
    default:
        return true;
    }
}

bool setting_assign(const Setting *setting, Config *config, const char *value, Problem *problem)
{
    void *field = (char *)config + setting->offset;
    if (!*value && setting->fallback)
        value = setting->fallback;

    if (setting->kind == SETTING_NUMBER)
        return text_to_integer(value, setting->least, setting->most, field) ||
               problem_set(problem, "must be a whole number from %" PRId64 " to %" PRId64,
                           setting->least, setting->most);
    if (setting->kind == SETTING_BOOLEAN)
        return read_boolean(value, field) || problem_set(problem, "must be true or false");
    if (*value && !check_text(setting->kind, value, problem))
        return false;
    *(const char **)field = *value ? arena_copy_text(&config->arena, value) : NULL;
    return true;
}

void setting_show(const Setting *setting, const Config *config, Buffer *out)
{
    const void *field = (const char *)config + setting->offset;
    if (setting->kind == SETTING_NUMBER)
        buffer_add_number(out, *(const int64_t *)field);
    else if (setting->kind == SETTING_BOOLEAN)
        buffer_add(out, *(const bool *)field ? "true" : "false");
    else if (*(const char *const *)field)
        text_add_printable(
            out,
            span_of(setting->kind == SETTING_SECRET ? "(hidden)" : *(const char *const *)field));
}
