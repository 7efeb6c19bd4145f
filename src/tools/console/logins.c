#include "console/logins.h"

#include <nettle/memops.h>

#include "base/memory.h"
#include "producer/producer.h"

#define FORGIVEN_AFTER_MS (15 * LONGEST_PAUSE_MS)

/* Secrets are compared by digest, so that not even their length shows in the time taken. */
static Digest digest_of(const char *text)
{
    Sha256 hash = sha256_start();
    sha256_add(&hash, span_of(text));
    return sha256_finish(&hash);
}

static bool digest_equals(const Digest *a, const Digest *b)
{
    return memeql_sec(a->digits, b->digits, sizeof a->digits);
}

void logins_init(Logins *logins, const char *password)
{
    *logins = (Logins){.password = digest_of(password), .mutex = PTHREAD_MUTEX_INITIALIZER};
}

static Guesser *find_guesser(Logins *logins, const char *address)
{
    Digest digest = digest_of(address);
    size_t hash = 0;
    for (const char *digit = digest.digits; *digit; digit++)
        hash = hash * 31 + (size_t)*digit;
    return &logins->guessers[hash % COUNT_OF(logins->guessers)];
}

static void note_failure(Guesser *guesser, int64_t now_ms)
{
    if (now_ms - guesser->paused_until_ms > FORGIVEN_AFTER_MS)
        guesser->failure_count = 0;
    guesser->paused_until_ms = now_ms;
    if (++guesser->failure_count < FREE_GUESSES)
        return;
    unsigned doublings = MIN_OF(guesser->failure_count - FREE_GUESSES, 10U);
    guesser->paused_until_ms += MIN_OF(2 * SECOND_MS << doublings, LONGEST_PAUSE_MS);
}

const char *logins_add(Logins *logins, Arena *arena, const char *password, const char *address,
                       int64_t now_ms, int64_t *wait_ms)
{
    Digest given = digest_of(password);
    Guesser *guesser = find_guesser(logins, address);
    const char *token = NULL;
    pthread_mutex_lock(&logins->mutex);
    *wait_ms = guesser->failure_count >= FREE_GUESSES ? guesser->paused_until_ms - now_ms : 0;
    if (*wait_ms <= 0 && digest_equals(&given, &logins->password)) {
        token = producer_new_id(arena);
        logins->logins[logins->login_count++ % MAX_LOGINS] =
            (Login){digest_of(token), now_ms + LOGIN_MS};
        *guesser = (Guesser){0};
    } else if (*wait_ms <= 0) {
        note_failure(guesser, now_ms);
    }
    pthread_mutex_unlock(&logins->mutex);
    return token;
}

/* The caller holds the mutex. */
static Login *find_login(Logins *logins, const char *token)
{
    Digest given = digest_of(token ? token : "");
    for (size_t i = 0; i < MIN_OF(logins->login_count, MAX_LOGINS); i++)
        if (digest_equals(&given, &logins->logins[i].token))
            return &logins->logins[i];
    return NULL;
}

bool logins_has(Logins *logins, const char *token, int64_t now_ms)
{
    pthread_mutex_lock(&logins->mutex);
    const Login *login = find_login(logins, token);
    bool is_valid = login && now_ms < login->until_ms;
    pthread_mutex_unlock(&logins->mutex);
    return is_valid;
}

void logins_remove(Logins *logins, const char *token)
{
    pthread_mutex_lock(&logins->mutex);
    Login *login = find_login(logins, token);
    if (login)
        *login = (Login){0};
    pthread_mutex_unlock(&logins->mutex);
}
