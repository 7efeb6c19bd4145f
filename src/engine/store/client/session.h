/* Opening a database session: finding a writable host, TLS, and the session settings that all our
 * SQL relies on. Everything here blocks, so the daemon calls it from a background thread. The
 * caller owns the MYSQL handle and ends it with mysql_close(). */
#pragma once

#include <mysql.h>
#include <stdbool.h>

#include "base/config.h"
#include "base/problem.h"

/* The server ends a daemon's session after this much silence, so that a frozen daemon loses its
 * locks before a standby takes over. */
#define SESSION_IDLE_LIMIT_SECONDS 3

typedef enum {
    SESSION_DAEMON,  /* Needs a writable server. Short timeouts, and non-blocking calls allowed. */
    SESSION_WRITER,  /* A command that writes. */
    SESSION_READER,  /* A command that only reads, for which a replica will do. */
    SESSION_CONSOLE, /* The same, with short timeouts, because someone is looking at a page. */
} SessionKind;

#define ANY_HOST (-1)

typedef struct {
    MYSQL *mysql;
    int host;          /* Its place in database.host. */
    char address[280]; /* The host and port, for messages. */
    /* Galera aborts a transaction that another node's commit conflicts with. In the middle of a
     * packet of several statements it may not say so, and the COMMIT of nothing then succeeds. */
    bool is_galera;
    bool is_fatal; /* It failed in a way that waiting will not mend. */
} Session;

/* Opens a session on the given host, or with ANY_HOST on the first that will do. */
bool session_open(Session *session, const DatabaseConfig *config, SessionKind kind, int host,
                  Problem *problem);
