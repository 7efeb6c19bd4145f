#include "queue/channel.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "queue/keys.h"

#define SENTINEL_CHECK_MS 1000
#define POLL_MS 50
#define FULL_AGAIN_AFTER_MS 60000

/* BLMOVE answers with the message, however large. Past this, a new doorbell is cheaper. */
#define DOORBELL_BYTES (2 * MIB)

/* Handed to a pool thread, which touches nothing else. */
typedef struct {
    uv_work_t work;
    const RedisConfig *config;
    bool only_asks_sentinel;
    bool reviews_server;
    bool found;
    Endpoint master;
    Endpoints nodes;
    Located located;
    Scripts scripts;
    Problem problem;
} Search;

struct Channel {
    uv_loop_t *loop;
    const RedisConfig *config;
    void *owner;
    Link *link; /* NULL while it is not connected. */
    Link *doorbell;
    Located located;
    Scripts scripts;
    Buffer command;
    uint64_t rings_at_ms;  /* UINT64_MAX until there is a reason to look. */
    ReplyHandler *at_ring; /* Set while a call waits behind the doorbell. */
    uint64_t full_until_ms;

    Search search;
    bool is_searching;
    uint64_t search_after_ms;
    unsigned failures;
    Outage outage;
    bool is_stopping;
};

static void search_in_thread(uv_work_t *work)
{
    Search *search = (Search *)work;
    if (search->only_asks_sentinel) {
        search->found = locate_master(search->config, &search->master, &search->problem);
        return;
    }
    Located *located = &search->located;
    search->found = locate_redis_among(located, search->config, &search->nodes, &search->problem);
    if (!search->found)
        return;
    Problem cause;
    search->found = (redis_check_version(located, &cause) &&
                     scripts_load(&search->scripts, located->redis, &cause)) ||
                    problem_set(&search->problem, "%s: %s", located->address, cause.text);
    if (search->found && search->reviews_server)
        redis_review_server(located->redis, log_warning);
    redisFree(located->redis);
    located->redis = NULL;
}

static void open_doorbell(Channel *channel)
{
    link_close(channel->doorbell);
    channel->doorbell = link_open(channel->loop, channel->config, &channel->located, channel);
    channel->rings_at_ms = 0;
    channel->at_ring = NULL;
}

static void connect_links(Channel *channel)
{
    const Search *search = &channel->search;
    if (strcmp(channel->located.address, search->located.address) != 0)
        log_info("redis: using %s", search->located.address);
    channel->located = search->located;
    channel->scripts = search->scripts;
    channel->link = link_open(channel->loop, channel->config, &channel->located, channel->owner);
    open_doorbell(channel);
    outage_note_success(&channel->outage, uv_now(channel->loop));
}

static void close_links(Channel *channel)
{
    link_close(channel->link);
    link_close(channel->doorbell);
    channel->link = channel->doorbell = NULL;
    channel->at_ring = NULL;
}

static void back_off(Channel *channel, const char *cause)
{
    outage_report(&channel->outage, cause);
    channel->search_after_ms = uv_now(channel->loop) + clock_backoff_ms(channel->failures++);
}

static void free_if_stopped(Channel *channel)
{
    if (!channel->is_stopping || channel->is_searching)
        return;
    buffer_free(&channel->command);
    free(channel);
}

static void on_searched(uv_work_t *work, int status)
{
    (void)status;
    Channel *channel = work->data;
    const Search *search = &channel->search;
    channel->is_searching = false;
    if (channel->is_stopping) {
        free_if_stopped(channel);
    } else if (search->only_asks_sentinel) {
        /* A master that was cut off from its Sentinels goes on answering as if nothing happened. */
        if (channel->link && search->found &&
            !endpoint_equals(&search->master, &channel->located.named))
            link_fail(channel->link, "Sentinel names another master");
    } else if (search->found) {
        connect_links(channel);
    } else if (!search->located.hopeless) {
        back_off(channel, search->problem.text);
    }
}

static void search_if_due(Channel *channel)
{
    uint64_t now_ms = uv_now(channel->loop);
    if (channel->is_searching || now_ms < channel->search_after_ms || channel_hopeless(channel) ||
        (channel->link && !channel->config->sentinels))
        return;
    channel->is_searching = true;
    channel->search_after_ms = now_ms + SENTINEL_CHECK_MS;
    channel->search.only_asks_sentinel = channel->link;
    channel->search.reviews_server = !channel->located.address[0];
    uv_queue_work(channel->loop, &channel->search.work, search_in_thread, on_searched);
}

bool channel_step(Channel *channel)
{
    search_if_due(channel);
    if (!channel->link)
        return false;
    bool is_swamped = link_unread_bytes(channel->doorbell) > DOORBELL_BYTES;
    bool loses_call = is_swamped && channel->at_ring;
    if (loses_call)
        log_warning("redis: a message far over 1 MiB cut a claim short, which is made again");
    if (is_swamped)
        open_doorbell(channel);
    const char *cause = link_step(channel->link);
    if (!cause)
        cause = link_step(channel->doorbell);
    if (!cause)
        return !loses_call;

    Problem problem;
    problem_set(&problem, "%s: %s", channel->located.address, cause);
    back_off(channel, problem.text);
    close_links(channel);
    return false;
}

Buffer *channel_prepare(Channel *channel, Lua lua, size_t argument_count)
{
    buffer_clear(&channel->command);
    scripts_start_call(&channel->scripts, lua, channel->config->prefix, argument_count,
                       &channel->command);
    return &channel->command;
}

void channel_call(Channel *channel, ReplyHandler *handler)
{
    link_send(channel->link, &channel->command, handler);
}

bool channel_accepts(Channel *channel, const redisReply *reply)
{
    if (reply->type != REDIS_REPLY_ERROR) {
        outage_note_success(&channel->outage, uv_now(channel->loop));
        if (!outage_is_on(&channel->outage))
            channel->failures = 0;
        return true;
    }
    /* Which script met the error makes no new cause. */
    const char *place = strstr(reply->str, " script: ");
    Problem cause;
    problem_set(&cause, "%.*s", place ? (int)(place - reply->str) : (int)reply->len, reply->str);
    link_fail(channel->link, cause.text);
    outage_prolong(&channel->outage, uv_now(channel->loop));
    return false;
}

/* A Redis at its limit goes over and under it all the time, which is one piece of news. */
static void note_full(Channel *channel)
{
    if (uv_now(channel->loop) >= channel->full_until_ms)
        log_warning("redis: at maxmemory: producers are refused until replies are read or expire");
    channel->full_until_ms = uv_now(channel->loop) + FULL_AGAIN_AFTER_MS;
}

/* At maxmemory Redis refuses BLMOVE, and polling stands in. Any other error shows in the claim. */
static void on_doorbell(void *owner, const redisReply *reply)
{
    Channel *channel = owner;
    if (reply->type == REDIS_REPLY_ERROR && text_starts_with(reply->str, "OOM"))
        note_full(channel);
    if (reply->type != REDIS_REPLY_NIL)
        channel->rings_at_ms =
            reply->type == REDIS_REPLY_ERROR ? uv_now(channel->loop) + POLL_MS : 0;
}

/* Moving the oldest request to where it already is waits for work without taking any. */
static void listen_at_door(Channel *channel)
{
    Buffer *command = &channel->command;
    buffer_clear(command);
    link_add_count(command, 6);
    link_add_argument(command, span_of("BLMOVE"));
    link_add_joined(command, channel->config->prefix, KEY_REQUESTS);
    link_add_joined(command, channel->config->prefix, KEY_REQUESTS);
    link_add_argument(command, span_of("RIGHT"));
    link_add_argument(command, span_of("RIGHT"));
    link_add_argument(command, span_of("1"));
    link_send(channel->doorbell, command, on_doorbell);
}

bool channel_has_rung(Channel *channel)
{
    if (uv_now(channel->loop) >= channel->rings_at_ms) {
        channel->rings_at_ms = UINT64_MAX;
        return true;
    }
    if (channel->rings_at_ms == UINT64_MAX && !link_awaited_count(channel->doorbell))
        listen_at_door(channel);
    return false;
}

static void on_call_at_ring(void *owner, const redisReply *reply)
{
    Channel *channel = owner;
    ReplyHandler *handler = channel->at_ring;
    channel->at_ring = NULL;
    if (channel->rings_at_ms == 0)
        channel->rings_at_ms = UINT64_MAX; /* The call has answered the ring. */
    handler(channel->owner, reply);
}

void channel_call_at_ring(Channel *channel, ReplyHandler *handler)
{
    REQUIRE(!channel->at_ring);
    channel->at_ring = handler;
    link_send(channel->doorbell, &channel->command, on_call_at_ring);
}

bool channel_is_listening(const Channel *channel)
{
    return link_awaited_count(channel->doorbell);
}

void channel_abandon_call_at_ring(Channel *channel)
{
    if (channel->at_ring)
        open_doorbell(channel);
}

size_t channel_awaited_count(const Channel *channel)
{
    return channel->link ? link_awaited_count(channel->link) : 0;
}

bool channel_is_up(const Channel *channel)
{
    return channel->link && !outage_is_on(&channel->outage);
}

const char *channel_hopeless(const Channel *channel)
{
    bool is_hopeless = !channel->is_searching && channel->search.located.hopeless;
    return is_hopeless ? channel->search.problem.text : NULL;
}

Channel *channel_start(uv_loop_t *loop, const RedisConfig *config, void *owner)
{
    Channel *channel = memory_zeroed(sizeof *channel);
    channel->loop = loop;
    channel->config = config;
    channel->owner = owner;
    channel->outage.subject = "redis";
    channel->search.work.data = channel;
    channel->search.config = config;
    return channel;
}

void channel_stop(Channel *channel)
{
    close_links(channel);
    channel->is_stopping = true;
    free_if_stopped(channel);
}
