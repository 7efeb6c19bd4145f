#include "console/server.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/config_load.h"
#include "base/listener.h"
#include "base/memory.h"
#include "console/routes.h"
#include "console/subprocess.h"

#define MADE_UP_PASSWORD_DIGITS 20

/* Every thread that starts later inherits the mask, so only sigtimedwait() sees the signals. */
static sigset_t block_stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    return signals;
}

static void announce(const Console *console, const char *made_up_password)
{
    char address[300];
    endpoint_describe(&console->listener, NULL, address, sizeof address);
    printf("Console: http://%s/%s\n", address, console->is_read_only ? " (read-only)" : "");
    if (made_up_password)
        printf("Password: %s\n", made_up_password);
    fflush(stdout);
    sd_notify(0, "READY=1");
}

static bool serve(Console *console, int listener, const char *made_up_password, Problem *problem)
{
    sigset_t stop_signals = block_stop_signals();
    sem_init(&console->command_slots, 0, MAX_SUBPROCESSES);
    readers_init(&console->readers, &console->config->database);
    monitor_start(&console->monitor, &console->config->redis);
    HttpServer *server = http_start(listener, routes_handle, console, problem);
    bool has_started = server;
    if (has_started) {
        announce(console, made_up_password);
        while (sigtimedwait(&stop_signals, NULL, &(struct timespec){.tv_sec = 1}) < 0) {
            http_drop_slow_clients(server);
            sd_notify(0, "WATCHDOG=1");
        }
        http_stop(server);
    }
    monitor_stop(&console->monitor);
    readers_close(&console->readers);
    sem_destroy(&console->command_slots);
    return has_started;
}

/* Sets up the logins. `made_up` stays NULL if the settings have a password. */
static bool choose_password(Console *console, Arena *arena, const char **made_up, Problem *problem)
{
    const char *password;
    if (!config_read_console_password(console->config, arena, &password, problem))
        return false;
    if (!password)
        password = *made_up = arena_copy(arena, producer_new_id(arena), MADE_UP_PASSWORD_DIGITS);
    logins_init(&console->logins, password);
    return true;
}

/* Returns the socket, or -1. */
static int start_listening(Console *console, const char *flag, Problem *problem)
{
    const char *listen = flag ? flag : console->config->console.listen;
    if (!endpoint_parse(span_of(listen), 0, &console->listener)) {
        problem_set(problem, "--listen must be host:port");
        return -1;
    }
    gethostname(console->machine, sizeof console->machine - 1);
    snprintf(console->cookie_name, sizeof console->cookie_name, "headcount_%d",
             console->listener.port);
    return listener_open(listen, problem);
}

bool server_run(const Config *config, const char *listen, bool is_read_only, Problem *problem)
{
    Arena arena = {0};
    Console *console = ARENA_NEW(&arena, Console);
    console->config = config;
    console->is_read_only = is_read_only;
    const char *made_up_password = NULL;
    int listener = choose_password(console, &arena, &made_up_password, problem)
                       ? start_listening(console, listen, problem)
                       : -1;
    bool ok = listener >= 0 && serve(console, listener, made_up_password, problem);
    arena_free(&arena);
    return ok;
}
