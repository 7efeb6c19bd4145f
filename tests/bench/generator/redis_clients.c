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

static void send_push(Client *client)
{
    const char *pop[] = {"BRPOP", reply_list_of(client->request), "0"};
    redis_append_push(client->connection, client->target->queue, client->request);
    redisAppendCommandArgv(client->connection, 3, pop, NULL);
    redis_flush(client->connection);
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

static void send_command(Client *client)
{
    Request *request = client->request;
    redisAppendCommandArgv(client->connection, request->field_count, request->fields, NULL);
    redis_flush(client->connection);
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

const ClientKind producer_client = {connect_client, send_push, receive_pop, close_client};
const ClientKind command_client = {connect_client, send_command, receive_string, close_client};
