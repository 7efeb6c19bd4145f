/* What every command needs to read the database. Every call blocks. */
#pragma once

#include "base/list.h"
#include "store/client/query.h"
#include "store/client/session.h"

/* Opens a session, and checks its schema. After a failure none is open. */
bool command_sql_open(Session *session, const DatabaseConfig *config, SessionKind kind,
                      Problem *problem);

/* As query_rows(), but it frees `sql`, and a problem names the database. */
bool command_sql_query(MYSQL *mysql, Buffer sql, RowVisitor visit, void *context, Problem *problem);

/* Likewise, for a result that fits into memory. `rows` gets each row's array of values, which may
 * be NULL. `arena` owns them. */
bool command_sql_fetch(MYSQL *mysql, Buffer sql, Arena *arena, List *rows, Problem *problem);

/* Likewise. It adds the first value of each row to `sum`. */
bool command_sql_add_up(MYSQL *mysql, Buffer sql, int64_t *sum, Problem *problem);

/* Returns false. */
bool command_sql_no_such_event(const char *event, Problem *problem);
