/* The few database sessions that all the console's threads share. Any thread may call these. */
#pragma once

#include <mysql.h>
#include <pthread.h>
#include <semaphore.h>

#include "base/config.h"
#include "base/problem.h"

#define MAX_READERS 4

typedef struct {
    const DatabaseConfig *config;
    sem_t unborrowed;
    pthread_mutex_t mutex;
    MYSQL *idle[MAX_READERS];
    size_t idle_count;
} Readers;

void readers_init(Readers *readers, const DatabaseConfig *config);
void readers_close(Readers *readers);

/* Waits a few seconds for a free session, and checks that the session works. Returns NULL after a
 * failure. */
MYSQL *readers_borrow(Readers *readers, Problem *problem);
void readers_return(Readers *readers, MYSQL *mysql);

/* Reads the database's clock, by which the daemon judges a deadline. */
bool readers_read_clock(Readers *readers, int64_t *now_ms, Problem *problem);
