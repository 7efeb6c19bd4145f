#include "queue/locate.h"

#include <netdb.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "base/memory.h"
#include "queue/keys.h"
#include "queue/tls.h"

#define CONNECT_TIMEOUT_MS 2000
#define MOST_REDIRECTIONS 4
#define OLDEST_REDIS "6.2" /* For BLMOVE and XTRIM MINID. */

redisReply *redis_ask(redisContext *redis, Problem *problem, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    redisReply *reply = redisvCommand(redis, format, arguments);
    va_end(arguments);
    if (reply && reply->type != REDIS_REPLY_ERROR)
        return reply;
    problem_set(problem, "%s", reply ? reply->str : redis->errstr);
    if (reply)
        freeReplyObject(reply);
    return NULL;
}

bool redis_succeeded(redisReply *reply)
{
    bool ok = reply != NULL;
    freeReplyObject(reply);
    return ok;
}

static struct timeval as_timeval(long duration_ms)
{
    return (struct timeval){duration_ms / 1000, duration_ms % 1000 * 1000};
}

static bool log_in(redisContext *redis, const char *user, const char *password, Problem *problem)
{
    if (user)
        return redis_succeeded(
            redis_ask(redis, problem, "AUTH %s %s", user, password ? password : ""));
    return !password || redis_succeeded(redis_ask(redis, problem, "AUTH %s", password));
}

/* `socket` wins over `endpoint`, and never has TLS. */
static redisContext *connect_to(const Endpoint *endpoint, const char *socket, const TlsConfig *tls,
                                const char *user, const char *password, Problem *problem)
{
    struct timeval timeout = as_timeval(CONNECT_TIMEOUT_MS);
    redisContext *redis = socket ? redisConnectUnixWithTimeout(socket, timeout)
                                 : redisConnectWithTimeout(endpoint->host, endpoint->port, timeout);
    REQUIRE(redis);
    if (redis->err || redisSetTimeout(redis, timeout) != REDIS_OK)
        problem_set(problem, "%s", redis->errstr);
    else if ((socket || !tls->is_on || redis_start_tls(redis, tls, endpoint->host, problem)) &&
             log_in(redis, user, password, problem))
        return redis;
    redisFree(redis);
    return NULL;
}

static bool read_endpoint(const redisReply *pair, Endpoint *endpoint)
{
    if (pair->type != REDIS_REPLY_ARRAY || pair->elements < 2 || !pair->element[0]->str)
        return false;
    const redisReply *port = pair->element[1];
    snprintf(endpoint->host, sizeof endpoint->host, "%s", pair->element[0]->str);
    endpoint->port = (int)(port->str ? strtol(port->str, NULL, 10) : port->integer);
    return endpoint->host[0];
}

static bool ask_sentinel(const RedisConfig *config, const Endpoint *sentinel, Endpoint *master,
                         Problem *problem)
{
    redisContext *redis = connect_to(sentinel, NULL, &config->tls, config->sentinel_user,
                                     config->sentinel_password, problem);
    if (!redis)
        return false;
    redisReply *reply =
        redis_ask(redis, problem, "SENTINEL get-master-addr-by-name %s", config->master);
    bool found = reply && (read_endpoint(reply, master) ||
                           problem_set(problem, "knows no master \"%s\"", config->master));
    freeReplyObject(reply);
    redisFree(redis);
    return found;
}

bool locate_master(const RedisConfig *config, Endpoint *master, Problem *problem)
{
    Endpoints sentinels;
    REQUIRE(endpoints_parse(config->sentinels, SENTINEL_PORT, &sentinels));
    for (size_t i = 0; i < sentinels.count; i++) {
        Problem cause;
        if (ask_sentinel(config, &sentinels.items[i], master, &cause))
            return true;
        problem_set(problem, "Sentinel %s:%d: %s", sentinels.items[i].host, sentinels.items[i].port,
                    cause.text);
    }
    return false;
}

/* Names several of the queue's keys in a command that changes nothing, to hear what a Cluster says
 * of them. A producer's account may not run EXISTS, so it tries a BRPOP with a bad timeout: an
 * error about the timeout means that the keys were accepted. */
static bool probe(redisContext *redis, const char *prefix, Problem *problem)
{
    if (redis_succeeded(redis_ask(redis, problem,
                                  "EXISTS %s" KEY_LEASE " %s" KEY_STATE " %s" KEY_REQUESTS, prefix,
                                  prefix, prefix)))
        return true;
    if (text_starts_with(problem->text, "NOPERM"))
        redis_succeeded(redis_ask(redis, problem, "BRPOP %s" KEY_REPLY "a %s" KEY_REPLY "b -1",
                                  prefix, prefix));
    return text_starts_with(problem->text, "NOPERM") ||
           text_starts_with(problem->text, "ERR timeout");
}

/* "MOVED slot host:port", where an IPv6 host has no brackets and an empty one means the same. */
static bool follow_redirection(const char *error, Endpoint *endpoint)
{
    if (!text_starts_with(error, "MOVED "))
        return false;
    const char *host = strrchr(error, ' ') + 1;
    const char *colon = strrchr(host, ':');
    if (!colon)
        return false;
    if (colon > host)
        snprintf(endpoint->host, sizeof endpoint->host, "%.*s", (int)(colon - host), host);
    endpoint->port = (int)strtol(colon + 1, NULL, 10);
    return true;
}

static bool open_at(Located *located, const RedisConfig *config, const char *socket,
                    Problem *problem)
{
    endpoint_describe(&located->peer, socket, located->address, sizeof located->address);
    redisContext *redis =
        connect_to(&located->peer, socket, &config->tls, config->user, config->password, problem);
    if (!redis)
        return false;
    if ((!config->db || redis_succeeded(redis_ask(redis, problem, "SELECT %d", (int)config->db))) &&
        probe(redis, config->prefix, problem)) {
        located->redis = redis;
        return true;
    }
    redisFree(redis);
    located->is_fatal = text_starts_with(problem->text, "CROSSSLOT");
    if (located->is_fatal)
        problem_set(problem, "this is a Redis Cluster, so redis.prefix needs a hash tag, like {%s}",
                    config->prefix);
    return false;
}

static bool open_from(Located *located, const RedisConfig *config, Endpoint start, Problem *problem)
{
    Problem cause;
    located->peer = start;
    for (int hops = 0; hops <= MOST_REDIRECTIONS; hops++) {
        if (open_at(located, config, hops ? NULL : config->socket, &cause))
            return true;
        if (!follow_redirection(cause.text, &located->peer))
            break;
    }
    return problem_set(problem, "%s: %s", located->address, cause.text);
}

static void remember_node(Endpoints *nodes, const Endpoint *node)
{
    for (size_t i = 0; i < nodes->count; i++)
        if (endpoint_equals(&nodes->items[i], node))
            return;
    if (nodes->count < MAX_ENDPOINTS)
        nodes->items[nodes->count++] = *node;
}

/* Each range of slots is: first, last, master, replicas. Outside a Cluster the command fails. */
static void list_nodes(redisContext *redis, Endpoints *nodes)
{
    Problem ignored;
    redisReply *ranges = redis_ask(redis, &ignored, "CLUSTER SLOTS");
    nodes->count = 0;
    for (size_t i = 0; ranges && i < ranges->elements; i++) {
        for (size_t j = 2; j < ranges->element[i]->elements; j++) {
            Endpoint node;
            if (read_endpoint(ranges->element[i]->element[j], &node))
                remember_node(nodes, &node);
        }
    }
    freeReplyObject(ranges);
}

/* Notes the server's numeric address, so that further connections need no name look-up. */
static void note_peer(Located *located)
{
    struct sockaddr_storage address = {0};
    socklen_t length = sizeof address;
    located->named = located->peer;
    if (getpeername(located->redis->fd, (struct sockaddr *)&address, &length) != 0)
        return;
    located->is_on_socket = address.ss_family == AF_UNIX;
    if (!located->is_on_socket)
        getnameinfo((struct sockaddr *)&address, length, located->peer.host,
                    sizeof located->peer.host, NULL, 0, NI_NUMERICHOST);
}

static bool list_starts(const RedisConfig *config, const Endpoints *nodes, Endpoints *starts,
                        Problem *problem)
{
    starts->count = 1;
    if (config->sentinels)
        return locate_master(config, &starts->items[0], problem);
    REQUIRE(endpoints_parse(config->host, (int)config->port, starts));
    for (size_t i = 0; nodes && i < nodes->count; i++)
        remember_node(starts, &nodes->items[i]);
    return true;
}

bool locate_redis_among(Located *located, const RedisConfig *config, Endpoints *nodes,
                        Problem *problem)
{
    Endpoints starts;
    *located = (Located){0};
    if (!list_starts(config, nodes, &starts, problem))
        return false;
    for (size_t i = 0; i < starts.count && !located->is_fatal; i++) {
        if (!open_from(located, config, starts.items[i], problem))
            continue;
        note_peer(located);
        if (nodes)
            list_nodes(located->redis, nodes);
        redisSetTimeout(located->redis, as_timeval(REDIS_DEADLINE_MS));
        return true;
    }
    return false;
}

bool locate_redis(Located *located, const RedisConfig *config, Problem *problem)
{
    return locate_redis_among(located, config, NULL, problem);
}

void redis_read_info(redisContext *redis, const char *section, const char *field, char (*value)[32])
{
    Problem ignored;
    redisReply *info = redis_ask(redis, &ignored, "INFO %s", section);
    const char *found = info && info->str ? strstr(info->str, field) : NULL;
    const char *text = found ? found + strlen(field) : "";
    snprintf(*value, sizeof *value, "%.*s", (int)strcspn(text, "\r\n"), text);
    freeReplyObject(info);
}

static bool check_version(Located *located, Problem *problem)
{
    char version[32];
    redis_read_info(located->redis, "server", "redis_version:", &version);
    if (!version[0] || strverscmp(version, OLDEST_REDIS) >= 0)
        return true;
    located->is_fatal = true;
    return problem_set(problem, "version %s is too old: headcount needs Redis %s or later", version,
                       OLDEST_REDIS);
}

/* The other policies evict only keys that expire: replies and the lease. A retry mends that. */
static bool check_eviction(redisContext *redis, Problem *problem)
{
    char policy[32], limit[32];
    redis_read_info(redis, "memory", "maxmemory_policy:", &policy);
    redis_read_info(redis, "memory", "maxmemory:", &limit);
    return !text_starts_with(policy, "allkeys-") || text_equals(limit, "0") ||
           problem_set(problem,
                       "maxmemory-policy is %s, so a full Redis would drop requests and notices: "
                       "set it to noeviction",
                       policy);
}

bool redis_check_server(Located *located, Problem *problem)
{
    return check_version(located, problem) && check_eviction(located->redis, problem);
}

void redis_review_server(redisContext *redis, void (*warn)(const char *format, ...))
{
    char policy[32];
    redis_read_info(redis, "memory", "maxmemory_policy:", &policy);
    if (text_starts_with(policy, "volatile-"))
        warn("redis: maxmemory-policy is %s, so a full Redis can evict replies: "
             "set it to noeviction",
             policy);
}
