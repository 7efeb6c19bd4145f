/* Preloaded into the database server, to slow down its disk, its network or its statements by the
 * times in $BENCH_SYNC_NS, $BENCH_ROUND_TRIP_NS and $BENCH_BYTE_NS. Each connection has its own
 * thread there, so a sleep delays only that one, and costs no processor time. */
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum {
    SECOND_NS = 1000 * 1000 * 1000
};

/* Whether the next bytes that arrive start a new round trip. */
static _Thread_local bool has_answered;

static long delay_ns(const char *variable)
{
    const char *value = getenv(variable);
    return value ? strtol(value, NULL, 10) : 0;
}

static struct timespec from_now(long duration_ns)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    time.tv_nsec += duration_ns;
    time.tv_sec += time.tv_nsec / SECOND_NS;
    time.tv_nsec %= SECOND_NS;
    return time;
}

static void sleep_until(struct timespec end)
{
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) == EINTR)
        continue;
}

/* The real sync counts toward the time. */
static int sync_slowly(const char *name, int file)
{
    struct timespec end = from_now(delay_ns("BENCH_SYNC_NS"));
    int (*real)(int) = dlsym(RTLD_NEXT, name);
    int result = real(file);
    sleep_until(end);
    return result;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */
int fsync(int file)
{
    return sync_slowly("fsync", file);
}

int fdatasync(int file)
{
    return sync_slowly("fdatasync", file);
}

ssize_t send(int socket, const void *bytes, size_t length, int flags)
{
    has_answered = true;
    return sendto(socket, bytes, length, flags, NULL, 0);
}

ssize_t recv(int socket, void *bytes, size_t length, int flags)
{
    ssize_t received = recvfrom(socket, bytes, length, flags, NULL, NULL);
    if (received <= 0)
        return received;
    long total_ns = received * delay_ns("BENCH_BYTE_NS");
    if (has_answered)
        total_ns += delay_ns("BENCH_ROUND_TRIP_NS");
    has_answered = false;
    if (total_ns)
        sleep_until(from_now(total_ns));
    return received;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
