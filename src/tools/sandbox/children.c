#include "sandbox/children.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

#define PATIENCE_MS (120 * SECOND_MS)
#define LONGEST_PAUSE_MS 50
#define SHOWN_LOG_BYTES 2000L
#define NO_INPUT (-1)

static const char *const NAMES[CHILD_COUNT] = {
    [CHILD_DAEMON] = "headcount",
    [CHILD_REDIS] = "redis-server",
    [CHILD_INSTALLER] = "mariadb-install-db",
    [CHILD_DATABASE] = "mariadbd",
};

bool children_init(Children *children, const char *folder, Problem *problem)
{
    static const int WATCHED[] = {SIGINT, SIGTERM, SIGHUP, SIGCHLD};
    sigset_t watched;
    sigemptyset(&watched);
    for (size_t i = 0; i < COUNT_OF(WATCHED); i++)
        sigaddset(&watched, WATCHED[i]);
    sigprocmask(SIG_BLOCK, &watched, NULL);
    signal(SIGCHLD, SIG_DFL); /* If the parent ignored it, no child could be waited for. */
    *children = (Children){folder, .signals = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK)};
    return children->signals >= 0 ||
           problem_set(problem, "cannot watch for signals: %s", strerror(errno));
}

static int open_log(const Children *children, Child child, int flags)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.log", children->folder, NAMES[child]);
    return open(path, flags | O_CLOEXEC, 0600);
}

/* A session of its own keeps Ctrl-C from reaching it, and lets its own children be killed too. */
static bool set_up_child(const Children *children, Child child, pid_t parent)
{
    sigset_t none;
    sigemptyset(&none);
    int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    int log = open_log(children, child, O_WRONLY | O_CREAT | O_APPEND);
    return input >= 0 && log >= 0 && dup2(input, STDIN_FILENO) >= 0 &&
           dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0 && setsid() >= 0 &&
           prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
           chdir(children->folder) == 0 && sigprocmask(SIG_SETMASK, &none, NULL) == 0;
}

bool children_start(Children *children, Child child, const char *path, const char *const *arguments,
                    Problem *problem)
{
    REQUIRE(!children->pids[child]);
    pid_t parent = getpid(), pid = fork();
    if (pid < 0)
        return problem_set(problem, "cannot start %s: %s", NAMES[child], strerror(errno));
    if (pid == 0) {
        if (set_up_child(children, child, parent))
            execv(path, (char *const *)arguments);
        perror(path);
        _exit(EXIT_FAILURE);
    }
    children->pids[child] = pid;
    children->may_end[child] = false;
    return true;
}

/* The log goes with the folder, so this is the only chance to read it. */
static void show_end_of_log(const Children *children, Child child)
{
    FILE *log = fdopen(open_log(children, child, O_RDONLY), "r");
    if (!log)
        return;
    bool is_cut = fseek(log, -SHOWN_LOG_BYTES, SEEK_END) == 0;
    Buffer shown = {0};
    for (char line[SHOWN_LOG_BYTES]; fgets(line, sizeof line, log); is_cut = false) {
        buffer_clear(&shown);
        text_add_printable(&shown, text_trim(span_of(line)));
        if (!is_cut && shown.length)
            fprintf(stderr, "%s: %s\n", NAMES[child], buffer_text(&shown));
    }
    buffer_free(&shown);
    fclose(log);
}

static bool reap(Children *children, Child child, Problem *problem)
{
    int status;
    if (!children->pids[child] || waitpid(children->pids[child], &status, WNOHANG) <= 0)
        return true;
    children->pids[child] = 0;
    if (status == 0 && children->may_end[child])
        return true;
    show_end_of_log(children, child);
    return WIFSIGNALED(status)
               ? problem_set(problem, "%s ended with signal %d", NAMES[child], WTERMSIG(status))
               : problem_set(problem, "%s ended with status %d", NAMES[child], WEXITSTATUS(status));
}

/* Sleeps until the time is up, a signal comes or `input` is ready. */
static bool watch(Children *children, struct pollfd input, int timeout_ms, bool *has_input,
                  Problem *problem)
{
    struct pollfd watched[] = {input, {children->signals, POLLIN}};
    poll(watched, COUNT_OF(watched), timeout_ms);
    *has_input = watched[0].revents;
    for (struct signalfd_siginfo info; read(children->signals, &info, sizeof info) > 0;)
        children->was_interrupted |= info.ssi_signo != SIGCHLD;
    if (children->was_interrupted)
        return problem_set(problem, "interrupted");
    for (Child child = 0; child < CHILD_COUNT; child++)
        if (!reap(children, child, problem))
            return false;
    return true;
}

bool children_wait_until(Children *children, WaitCondition *is_over, void *context,
                         const char *what, Problem *problem)
{
    int64_t start_ms = clock_steady_ms();
    for (Problem cause = {""}; !is_over(context, &cause);) {
        int64_t waited_ms = clock_steady_ms() - start_ms;
        if (waited_ms > PATIENCE_MS)
            return problem_set(problem, "gave up waiting for %s%s%s", what, *cause.text ? ": " : "",
                               cause.text);
        /* Looking again adds at most a tenth to the wait. */
        int pause_ms = (int)MIN_OF(1 + waited_ms / 10, LONGEST_PAUSE_MS);
        bool has_input;
        if (!watch(children, (struct pollfd){NO_INPUT}, pause_ms, &has_input, problem))
            return false;
    }
    return true;
}

bool children_wait_for_input(Children *children, int input, Problem *problem)
{
    for (bool has_input = false; !has_input;)
        if (!watch(children, (struct pollfd){input, POLLIN}, -1, &has_input, problem))
            return false;
    return true;
}

static bool has_ended(void *pid, Problem *problem)
{
    (void)problem;
    return !*(pid_t *)pid;
}

bool children_finish(Children *children, Child child, int signal, Problem *problem)
{
    REQUIRE(children->pids[child]);
    children->may_end[child] = true;
    kill(children->pids[child], signal);
    char what[64];
    snprintf(what, sizeof what, "%s to end", NAMES[child]);
    return children_wait_until(children, has_ended, &children->pids[child], what, problem);
}

void children_kill_all(Children *children)
{
    for (Child child = 0; child < CHILD_COUNT; child++) {
        pid_t pid = children->pids[child];
        if (!pid)
            continue;
        kill(pid, SIGKILL); /* It may not have its own group yet. */
        kill(-pid, SIGKILL);
        waitpid(pid, NULL, 0);
        children->pids[child] = 0;
    }
}
