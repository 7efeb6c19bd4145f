#include "clients.h"

#include <err.h>
#include <mysql.h>
#include <stdlib.h>
#include <string.h>

static void require(MYSQL *database, bool succeeded)
{
    if (!succeeded)
        errx(EXIT_FAILURE, "database: %s", mysql_error(database));
}

static int connect_client(Client *client)
{
    const Target *target = client->target;
    MYSQL *database = allocated(mysql_init(NULL));
    mysql_options(database, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    mysql_options(database, MYSQL_INIT_COMMAND, "SET autocommit = 0");
    mysql_options(database, MYSQL_INIT_COMMAND,
                  "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
    if (target->warm_up)
        mysql_options(database, MYSQL_INIT_COMMAND, target->warm_up);
    require(database,
            mysql_real_connect(database, NULL, target->user, target->password, target->database, 0,
                               target->socket, CLIENT_MULTI_RESULTS) != NULL);
    client->connection = database;
    return (int)mysql_get_socket(database);
}

static void close_client(Client *client)
{
    mysql_close(client->connection);
}

static void send_statement(Client *client)
{
    MYSQL *database = client->connection;
    const char *statement = client->request->fields[client->step];
    require(database, mysql_send_query(database, statement, strlen(statement)) == 0);
}

static void keep_refusal(MYSQL *database, Request *request)
{
    if (mysql_field_count(database) == 0)
        return;
    MYSQL_RES *result = mysql_store_result(database);
    require(database, result != NULL);
    MYSQL_ROW row = mysql_fetch_row(result);
    if (row && row[0])
        request_set_reply(request, row[0]);
    mysql_free_result(result);
}

/* These calls could block, but the answers are small and the socket is known to be readable. */
static void read_results(MYSQL *database, Request *request)
{
    require(database, mysql_read_query_result(database) == 0);
    keep_refusal(database, request);
    while (mysql_more_results(database)) {
        require(database, mysql_next_result(database) == 0);
        keep_refusal(database, request);
    }
}

static bool receive_results(Client *client)
{
    Request *request = client->request;
    int last_step = request->field_count - 1;
    read_results(client->connection, request);
    if (client->step < last_step) {
        client->step = request->reply ? last_step : client->step + 1;
        send_statement(client);
        return false;
    }
    if (!request->reply)
        request_set_reply(request, "confirmed");
    return true;
}

const ClientKind sql_client = {connect_client, send_statement, receive_results, close_client};
