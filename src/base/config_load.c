#include "base/config_load.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/settings.h"
#include "base/text.h"

#define VARIABLE_PREFIX "HEADCOUNT_"
#define BYTE_ORDER_MARK "\uFEFF"

typedef struct {
    Config *config;
    Problem cause;
} FileReader;

static bool is_section(const char *section)
{
    for (const Setting *setting = SETTINGS; setting->section; setting++)
        if (strcasecmp(setting->section, section) == 0)
            return true;
    return false;
}

static bool assign(Config *config, const char *section, const char *key, const char *value,
                   Problem *problem)
{
    for (const Setting *setting = SETTINGS; setting->section; setting++) {
        if (strcasecmp(setting->section, section) != 0 || strcasecmp(setting->key, key) != 0)
            continue;
        Problem cause;
        return setting_assign(setting, config, value, &cause) ||
               problem_set(problem, "%s.%s %s", setting->section, setting->key, cause.text);
    }
    /* A line that lacks its "=" may be split inside a password, so show its first word only. */
    int shown = (int)strcspn(key, " \t");
    if (!*section)
        return problem_set(problem, "\"%.*s\" comes before any [section]", shown, key);
    if (!is_section(section))
        return problem_set(problem, "unknown section [%s] for \"%.*s\"", section, shown, key);
    if (key[shown])
        return problem_set(problem, "expected \"=\" after \"%.*s\"", shown, key);
    return problem_set(problem, "unknown setting %s.%s", section, key);
}

void config_set_defaults(Config *config)
{
    *config = (Config){0};
    Problem problem;
    for (const Setting *setting = SETTINGS; setting->section; setting++)
        REQUIRE(setting_assign(setting, config, "", &problem));
}

static bool starts_comment(Span text, size_t at)
{
    return strchr("#;", text.bytes[at]) && at > 0 && isblank((uint8_t)text.bytes[at - 1]);
}

/* Takes off a comment and quotes. NULL if a quote is not closed. */
static const char *bare_value(Arena *arena, const char *value)
{
    Span text = text_trim(span_of(value));
    bool is_quoted = text.length && strchr("\"'", text.bytes[0]);
    const char *closing = is_quoted ? strchr(text.bytes + 1, text.bytes[0]) : NULL;
    size_t end = closing ? (size_t)(closing - text.bytes) : 0;
    while (end < text.length && !starts_comment(text, end))
        end++;
    text = text_trim((Span){text.bytes, end});
    if (!is_quoted)
        return arena_copy(arena, text.bytes, text.length);
    bool is_closed = closing == text.bytes + text.length - 1;
    return is_closed ? arena_copy(arena, text.bytes + 1, text.length - 2) : NULL;
}

static int on_pair(void *context, const char *section, const char *key, const char *value)
{
    FileReader *reader = context;
    /* inih has skipped the spaces before the value, which lies in its copy of the line. */
    bool is_only_comment = *value == ';' && isblank((uint8_t)value[-1]);
    value = bare_value(&reader->config->arena, is_only_comment ? "" : value);
    return value ? assign(reader->config, section, key, value, &reader->cause)
                 : problem_set(&reader->cause, "the value does not end at its closing quote");
}

/* Returns the first line that is wrong, or 0. */
static int parse(char *text, FileReader *reader)
{
    /* Otherwise inih joins an indented line to the last, cuts a value at a ; between quotes, and
     * splits a line after 200 bytes. */
    ini_allow_multiline = ini_allow_inline_comments = ini_use_stack = false;
    ini_stop_on_first_error = true;
    ini_max_line = ini_initial_alloc = (int)strlen(text) + 3;
    for (char *at = text; (at = strchr(at, '\r')); at++)
        *at = at[1] == '\n' ? ' ' : '\n';
    return ini_parse_string(text, on_pair, reader);
}

bool config_read_file(Config *config, FILE *file, const char *path, Problem *problem)
{
    FileReader reader = {config, {"expected [section] or key = value"}};
    char *text = NULL;
    size_t capacity;
    ssize_t length = getdelim(&text, &capacity, '\0', file);
    bool has_nul = length > 0 && !text[length - 1];
    int wrong_line = length > 0 && !has_nul ? parse(text, &reader) : 0;
    free(text);
    if (ferror(file))
        return problem_set(problem, "%s: %s", path, strerror(errno));
    if (has_nul)
        return problem_set(problem, "%s: a NUL byte: save the file as UTF-8", path);
    config->path = arena_copy_text(&config->arena, path);
    return !wrong_line || problem_set(problem, "%s:%d: %s", path, wrong_line, reader.cause.text);
}

/* For a Service named headcount-redis, Kubernetes sets HEADCOUNT_REDIS_SERVICE_HOST,
 * HEADCOUNT_REDIS_PORT=tcp://10.0.0.1:6379, HEADCOUNT_REDIS_PORT_6379_TCP_ADDR and the like. */
static bool describes_service(const char *key, const char *value)
{
    static const char *const SHAPES[][2] = {
        {"*service_host", "*"}, {"*service_port*", "*"}, {"*port_[0-9]*_*", "*"},
        {"*port", "tcp://*"},   {"*port", "udp://*"},    {"*port", "sctp://*"},
    };
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++)
        if (fnmatch(SHAPES[i][0], key, 0) == 0 && fnmatch(SHAPES[i][1], value, 0) == 0)
            return true;
    return false;
}

static bool takes_variables(const Config *config, const char *section)
{
    bool is_server = text_equals(section, "redis") || text_equals(section, "database");
    return is_section(section) && !text_equals(section, "servers") &&
           !(is_server && config->servers.pinned);
}

/* Other HEADCOUNT_ variables than those of our sections are somebody else's. */
static bool read_variable(Config *config, const char *variable, Problem *problem)
{
    int name_length = (int)strcspn(variable, "=");
    if (!text_starts_with(variable, VARIABLE_PREFIX) || !variable[name_length])
        return true;
    char *section = arena_copy(&config->arena, variable, (size_t)name_length);
    section += strlen(VARIABLE_PREFIX);
    for (char *at = section; *at; at++)
        *at = (char)tolower((uint8_t)*at);
    char *key = strchr(section, '_');
    if (!key)
        return true;
    *key++ = '\0';

    Problem cause;
    const char *value = variable + name_length + 1;
    return !takes_variables(config, section) || describes_service(key, value) ||
           assign(config, section, key, value, &cause) ||
           problem_set(problem, "%.*s: %s", name_length, variable, cause.text);
}

/* A socket wins over a host. So whoever names a host in the environment, beside a file that names a
 * socket, would reach the file's server without knowing. */
static bool check_host_is_used(const char *name, bool has_new_host, bool keeps_files_socket,
                               Problem *problem)
{
    return !has_new_host || !keeps_files_socket ||
           problem_set(problem,
                       VARIABLE_PREFIX "%s_HOST would lose to the socket in the settings file: "
                                       "unset it, or set " VARIABLE_PREFIX "%s_SOCKET to nothing",
                       name, name);
}

bool config_read_environment(Config *config, char *const *environment, Problem *problem)
{
    const Config file = *config;
    for (; *environment; environment++)
        if (!read_variable(config, *environment, problem))
            return false;
    const RedisConfig *redis = &config->redis;
    const DatabaseConfig *database = &config->database;
    return check_host_is_used("REDIS", !text_equals(file.redis.host, redis->host),
                              redis->socket && redis->socket == file.redis.socket, problem) &&
           check_host_is_used("DATABASE", !text_equals(file.database.host, database->host),
                              database->socket && database->socket == file.database.socket,
                              problem);
}

/* Gives NULL for an empty line. Fails with errno set. */
static bool read_first_line(Arena *arena, const char *path, const char **text)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    char line[4096] = "";
    bool ok = fgets(line, sizeof line, file) || !ferror(file);
    int cause = errno;
    fclose(file);
    errno = cause;
    const char *start = line + (text_starts_with(line, BYTE_ORDER_MARK) ? 3 : 0);
    size_t length = strcspn(start, "\r\n");
    *text = length ? arena_copy(arena, start, length) : NULL;
    return ok;
}

/* systemd's copy of a password file that only root may read. NULL if there is none. */
static const char *read_credential(Arena *arena, const char *setting)
{
    const char *folder = getenv("CREDENTIALS_DIRECTORY");
    if (!folder)
        return NULL;
    Buffer path = {0};
    buffer_format(&path, "%s/%s", folder, setting);
    const char *password = NULL;
    read_first_line(arena, buffer_text(&path), &password);
    buffer_free(&path);
    return password;
}

/* A credential wins over a password file, and that over a password. */
static bool read_password(Arena *arena, const char *setting, const char *path,
                          const char **password, Problem *problem)
{
    const char *credential = read_credential(arena, setting);
    if (credential)
        *password = credential;
    return credential || !path || read_first_line(arena, path, password) ||
           problem_set(problem, "%s_file: %s: %s", setting, path, strerror(errno));
}

bool config_read_console_password(const Config *config, Arena *arena, const char **password,
                                  Problem *problem)
{
    *password = config->console.password;
    return read_password(arena, "console.password", config->console.password_file, password,
                         problem);
}

static bool complete_tls(TlsConfig *tls, const char *section, Problem *problem)
{
    /* Whoever names a certificate expects it to be used. */
    tls->is_on |= tls->ca || tls->cert;
    return !tls->cert == !tls->key ||
           problem_set(problem, "%s.tls_cert and %s.tls_key must be set together", section,
                       section);
}

bool config_complete(Config *config, Problem *problem)
{
    RedisConfig *redis = &config->redis;
    DatabaseConfig *database = &config->database;
    if (!redis->sentinels != !redis->master)
        return problem_set(problem, "redis.sentinels and redis.master must be set together");
    if (redis->sentinels && redis->socket)
        return problem_set(problem, "set redis.sentinels or redis.socket, not both");
    if (!complete_tls(&database->tls, "database", problem) ||
        !complete_tls(&redis->tls, "redis", problem))
        return false;
#ifndef HEADCOUNT_REDIS_TLS
    if (redis->tls.is_on)
        return problem_set(problem, "redis.tls needs a headcount that was built with hiredis 1.x "
                                    "and its SSL library. With this one, reach Redis through a "
                                    "tunnel such as stunnel: see TLS in deployment.md");
#endif

    return read_password(&config->arena, "redis.password", redis->password_file, &redis->password,
                         problem) &&
           read_password(&config->arena, "redis.sentinel_password", redis->sentinel_password_file,
                         &redis->sentinel_password, problem) &&
           read_password(&config->arena, "database.password", database->password_file,
                         &database->password, problem);
}

static bool read_path(Config *config, const char *path, bool must_exist, Problem *problem)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return (!must_exist && errno == ENOENT) ||
               problem_set(problem, "%s: %s", path, strerror(errno));
    bool ok = config_read_file(config, file, path, problem);
    fclose(file);
    return ok;
}

bool config_load(Config *config, const char *path, Problem *problem)
{
    config_set_defaults(config);
    return read_path(config, path ? path : DEFAULT_CONFIG_PATH, path != NULL, problem) &&
           config_read_environment(config, environ, problem) && config_complete(config, problem);
}

void config_free(Config *config)
{
    arena_free(&config->arena);
}
