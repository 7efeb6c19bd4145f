/* One open session on the loop, running statements through Connector/C's _start and _cont calls. */
#pragma once

#include <uv.h>

#include "store/client/failure.h"
#include "store/sql/statements.h"

typedef struct Connection Connection;

/* Called when the statements have all run, with NULL if all went well; and with FAILURE_LOST if the
 * server ends an idle connection. It may run the next statements, or close the connection. */
typedef void ConnectionDone(void *owner, const Failure *failure);

/* Takes over the handle, which must be of a SESSION_DAEMON. Returns NULL, having closed it, if the
 * process is out of file descriptors. */
Connection *connection_adopt(uv_loop_t *loop, MYSQL *mysql, ConnectionDone *done, void *owner);

/* Borrows the statements until they have run, which is never before this returns. They fail once
 * the server has been silent for `deadline_ms`. */
void connection_execute(Connection *connection, Statements *statements, uint64_t deadline_ms);

/* Whether the last statements failed on their deadline. */
bool connection_timed_out(const Connection *connection);

/* Only while no statements are running. Frees it once the loop has let go. */
void connection_close(Connection *connection);
