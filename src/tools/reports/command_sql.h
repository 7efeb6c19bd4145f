/* What every command needs to read the database. Every call blocks. */
#pragma once

#include "store/client/query.h"
#include "store/client/session.h"

/* Opens a session, and checks its schema. After a failure none is open. */
bool command_sql_open(Session *session, const DatabaseConfig *config, SessionKind kind,
                      Problem *problem);

/* As query_rows(), but it frees `sql`, and a problem names the database. */
bool command_sql_query(MYSQL *mysql, Buffer sql, RowVisitor visit, void *context, Problem *problem);

/* Returns false. */
bool command_sql_no_such_event(const char *event, Problem *problem);
