#include "console/readers.h"

#include <time.h>

#include "reports/command_sql.h"
#include "store/sql/text.h"

#define WAIT_SECONDS 3

void readers_init(Readers *readers, const DatabaseConfig *config)
{
    *readers = (Readers){.config = config, .mutex = PTHREAD_MUTEX_INITIALIZER};
    sem_init(&readers->unborrowed, 0, MAX_READERS);
    mysql_library_init(0, NULL, NULL);
}

void readers_close(Readers *readers)
{
    while (readers->idle_count)
        mysql_close(readers->idle[--readers->idle_count]);
    sem_destroy(&readers->unborrowed);
}

static MYSQL *take_idle(Readers *readers)
{
    pthread_mutex_lock(&readers->mutex);
    MYSQL *mysql = readers->idle_count ? readers->idle[--readers->idle_count] : NULL;
    pthread_mutex_unlock(&readers->mutex);
    return mysql;
}

MYSQL *readers_borrow(Readers *readers, Problem *problem)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += WAIT_SECONDS;
    if (sem_timedwait(&readers->unborrowed, &deadline) != 0) {
        problem_set(problem, "database: no answer in %d s", WAIT_SECONDS);
        return NULL;
    }
    MYSQL *mysql = take_idle(readers);
    if (mysql && mysql_ping(mysql) == 0)
        return mysql;
    if (mysql)
        mysql_close(mysql);
    Session session;
    if (!command_sql_open(&session, readers->config, SESSION_CONSOLE, problem))
        sem_post(&readers->unborrowed);
    return session.mysql;
}

void readers_return(Readers *readers, MYSQL *mysql)
{
    pthread_mutex_lock(&readers->mutex);
    readers->idle[readers->idle_count++] = mysql;
    pthread_mutex_unlock(&readers->mutex);
    sem_post(&readers->unborrowed);
}

bool readers_read_clock(Readers *readers, int64_t *now_ms, Problem *problem)
{
    MYSQL *mysql = readers_borrow(readers, problem);
    if (!mysql)
        return false;
    bool ok = query_number(mysql, "SELECT " SQL_NOW_MS, now_ms, problem);
    readers_return(readers, mysql);
    return ok;
}
