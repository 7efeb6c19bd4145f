#include "clients.h"
#include "redis.h"

#include <err.h>
#include <stdlib.h>

static int connect_client(Client *client)
{
    redisContext *redis = redis_connect(client->target->socket);
    client->connection = redis;
    return redis->fd;
}

static void close_client(Client *client)
{
    redisFree(client->connection);
}

static void keep_string(Client *client, const redisReply *reply)
{
    if (reply->type != REDIS_REPLY_STRING)
        errx(EXIT_FAILURE, "redis: the reply is not a string");
    request_set_reply(client->request, reply->str);
}

static void send_request(Client *client)
{
    redis_send(client->connection, client->request);
}

static void prepare_push(Request *request, const Target *target)
{
    const char *pop[] = {"BRPOP", reply_list_of(request), "0"};
    redis_prepare_push(request, target->queue);
    redis_prepare(request, 3, pop);
}

static bool receive_pop(Client *client)
{
    redis_read(client->connection);
    for (redisReply *reply; (reply = redis_take(client->connection));) {
        /* LPUSH answers with a number, BRPOP with the list's name and the value. */
        if (reply->type == REDIS_REPLY_ARRAY)
            keep_string(client, reply->element[1]);
        freeReplyObject(reply);
    }
    return client->request->reply != NULL;
}

static void prepare_command(Request *request, const Target *target)
{
    (void)target;
    redis_prepare(request, request->field_count, request->fields);
}

static bool receive_string(Client *client)
{
    redis_read(client->connection);
    redisReply *reply = redis_take(client->connection);
    if (!reply)
        return false;
    keep_string(client, reply);
    freeReplyObject(reply);
    return true;
}

const ClientKind producer_client = {connect_client, send_request, receive_pop, close_client,
                                    prepare_push};
const ClientKind command_client = {connect_client, send_request, receive_string, close_client,
                                   prepare_command};
