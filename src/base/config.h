/* The settings. A Config owns its strings until config_free(), and does not change once loaded.
 * Text that is not set is NULL. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

#define DEFAULT_CONFIG_PATH "/etc/headcount/headcount.conf"
#define MAX_PREFIX_BYTES 128
#define MAX_CONNECTIONS 64
#define SENTINEL_PORT 26379

typedef struct {
    bool is_on;
    const char *ca;
    const char *cert;
    const char *key;
} TlsConfig;

typedef struct {
    const char *host;
    int64_t port;
    const char *socket;
    const char *user;
    const char *password; /* Also holds what password_file held. */
    const char *password_file;
    int64_t db;
    const char *prefix;
    const char *sentinels;
    const char *master;
    const char *sentinel_user;
    const char *sentinel_password;
    const char *sentinel_password_file;
    TlsConfig tls;
} RedisConfig;

typedef struct {
    const char *host;
    int64_t port;
    const char *socket;
    const char *user;
    const char *password;
    const char *password_file;
    const char *name;
    int64_t connections;
    int64_t overlap;
    TlsConfig tls;
} DatabaseConfig;

typedef struct {
    const char *listen;
} MetricsConfig;

typedef struct {
    bool enabled;
    int64_t max_entries;
} FeedConfig;

typedef struct {
    const char *listen;
    const char *password; /* See config_read_console_password(). */
    const char *password_file;
} ConsoleConfig;

typedef struct {
    bool pinned; /* The file alone says how to reach Redis and the database. */
} ServersConfig;

typedef struct {
    RedisConfig redis;
    DatabaseConfig database;
    ServersConfig servers;
    MetricsConfig metrics;
    FeedConfig feed;
    ConsoleConfig console;
    const char *path; /* The file that was read, if any. */
    Arena arena;
} Config;
