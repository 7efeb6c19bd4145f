/* Who may use the console: the password, the browsers that have given it, and the pause after wrong
 * guesses. Any thread may call these. Times must all come from one steady clock. */
#pragma once

#include <pthread.h>

#include "base/clock.h"
#include "base/sha256.h"

#define LOGIN_MS (12 * 3600 * SECOND_MS)
#define MAX_LOGINS 1024 /* A further login ends the oldest. */
#define FREE_GUESSES 5
#define LONGEST_PAUSE_MS (60 * SECOND_MS)

typedef struct {
    Digest token;
    int64_t until_ms;
} Login;

typedef struct {
    unsigned failure_count;
    int64_t paused_until_ms;
} Guesser;

typedef struct {
    Digest password;
    pthread_mutex_t mutex;
    Login logins[MAX_LOGINS];
    size_t login_count;
    /* Indexed by a hash of the client's address. The number is fixed, so an attacker with many
     * addresses gets only so many guesses. */
    Guesser guessers[256];
} Logins;

void logins_init(Logins *logins, const char *password);

/* Returns the token of a new login, which the arena owns, or NULL. `wait_ms` is above 0 if the
 * password was not looked at, because `address` has to wait that long. */
const char *logins_add(Logins *logins, Arena *arena, const char *password, const char *address,
                       int64_t now_ms, int64_t *wait_ms);

/* `token` may be NULL. */
bool logins_has(Logins *logins, const char *token, int64_t now_ms);
void logins_remove(Logins *logins, const char *token);
