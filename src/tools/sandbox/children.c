#include "sandbox/children.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

#define PATIENCE_MS (120 * SECOND_MS)
#define LONGEST_PAUSE_MS 50
#define SHOWN_LOG_BYTES 2000L
#define NO_INPUT (-1)
#define FOLDER_TEMPLATE "/headcount-sandbox-XXXXXX"
#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-"

/* The cleaner is a shell that outlives this process. Each line that it reads names the process
 * groups that run now. Its input ends when this process does, even by SIGKILL. A dying server may
 * still add a file, so the cleaner tries to remove the folder twice. */
#define CLEANER_SCRIPT                                                 \
    "trap '' INT TERM HUP; while read -r line; do groups=$line; done;" \
    "kill -s KILL -- $groups; PATH=/usr/bin:/bin;"                     \
    "rm -rf \"$0\" || { sleep 1; rm -rf \"$0\"; }"

static const char *const NAMES[CHILD_COUNT] = {
    [CHILD_DAEMON] = "headcount",
    [CHILD_REDIS] = "redis-server",
    [CHILD_INSTALLER] = "mariadb-install-db",
    [CHILD_DATABASE] = "mariadbd",
};

/* A socket's path holds about 100 bytes, and MariaDB's installer splits paths at spaces. */
static bool make_folder(Children *children, Problem *problem)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || *parent != '/' || parent[strspn(parent, PLAIN_CHARACTERS)] ||
        strlen(parent) > sizeof children->folder - sizeof FOLDER_TEMPLATE)
        parent = "/tmp";
    snprintf(children->folder, sizeof children->folder, "%s" FOLDER_TEMPLATE, parent);
    return mkdtemp(children->folder) ||
           problem_set(problem, "cannot make a folder in %s: %s", parent, strerror(errno));
}

/* The process gets a new session, so that Ctrl-C does not reach it, and so that one signal to its
 * group kills its children too. */
static bool spawn(Children *children, uv_process_t *process, uv_process_options_t options,
                  Problem *problem)
{
    options.flags = UV_PROCESS_DETACHED;
    options.cwd = children->folder;
    int error = uv_spawn(&children->loop, process, &options);
    if (error)
        uv_close((uv_handle_t *)process, NULL);
    return !error || problem_set(problem, "cannot start %s: %s", options.file, uv_strerror(error));
}

static bool start_cleaner(Children *children, Problem *problem)
{
    int ends[2];
    REQUIRE(uv_pipe(ends, 0, 0) == 0);
    children->to_cleaner = ends[1];
    char script[] = CLEANER_SCRIPT;
    char *arguments[] = {"sh", "-c", script, children->folder, NULL};
    uv_stdio_container_t input = {UV_INHERIT_FD, .data.fd = ends[0]};
    uv_process_options_t options = {NULL, "/bin/sh", arguments, .stdio_count = 1, .stdio = &input};
    bool ok = spawn(children, &children->cleaner, options, problem);
    close(ends[0]);
    if (!ok)
        rmdir(children->folder);
    return ok;
}

static void tell_cleaner(const Children *children)
{
    char line[16 * CHILD_COUNT] = "";
    for (Child child = 0; child < CHILD_COUNT; child++)
        if (children->is_running[child])
            snprintf(line + strlen(line), 16, "-%d ", children->processes[child].pid);
    dprintf(children->to_cleaner, "%s\n", line);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    ((Children *)handle->loop->data)->was_interrupted = true;
}

bool children_open(Children *children, Problem *problem)
{
    static const int SIGNALS[COUNT_OF(children->signals)] = {SIGINT, SIGTERM, SIGHUP};
    REQUIRE(uv_loop_init(&children->loop) == 0);
    children->loop.data = children;
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        uv_signal_init(&children->loop, &children->signals[i]);
        uv_signal_start(&children->signals[i], on_signal, SIGNALS[i]);
        uv_unref((uv_handle_t *)&children->signals[i]);
    }
    return make_folder(children, problem) && start_cleaner(children, problem);
}

static void close_handle(uv_handle_t *handle, void *context)
{
    (void)context;
    uv_close(handle, NULL);
}

void children_close(Children *children)
{
    children->is_closing = true;
    for (Child child = 0; child < CHILD_COUNT; child++) {
        if (children->is_running[child])
            uv_kill(-children->processes[child].pid, SIGKILL);
        while (children->is_running[child])
            uv_run(&children->loop, UV_RUN_ONCE);
    }
    if (children->to_cleaner)
        close(children->to_cleaner);
    uv_run(&children->loop, UV_RUN_DEFAULT); /* Until the cleaner has ended. */
    uv_walk(&children->loop, close_handle, NULL);
    uv_run(&children->loop, UV_RUN_DEFAULT);
    uv_loop_close(&children->loop);
}

static int open_log(const Children *children, Child child, int flags)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.log", children->folder, NAMES[child]);
    return open(path, flags | O_CLOEXEC, 0600);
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

static void on_end(uv_process_t *process, int64_t status, int signal)
{
    Children *children = process->loop->data;
    Child child = (Child)(process - children->processes);
    children->is_running[child] = false;
    uv_close((uv_handle_t *)process, NULL);
    tell_cleaner(children);
    if (children->is_closing || (children->may_end[child] && !status && !signal))
        return;
    show_end_of_log(children, child);
    problem_set(&children->failure, "%s ended with %s %d", NAMES[child],
                signal ? "signal" : "status", signal ? signal : (int)status);
}

bool children_start(Children *children, Child child, const char *path, const char *const *arguments,
                    Problem *problem)
{
    REQUIRE(!children->is_running[child]);
    int log = open_log(children, child, O_WRONLY | O_CREAT | O_APPEND);
    uv_stdio_container_t streams[] = {
        {UV_IGNORE}, {UV_INHERIT_FD, .data.fd = log}, {UV_INHERIT_FD, .data.fd = log}};
    uv_process_options_t options = {on_end, path, (char **)arguments, .stdio_count = 3,
                                    .stdio = streams};
    children->may_end[child] = false;
    children->is_running[child] = spawn(children, &children->processes[child], options, problem);
    tell_cleaner(children);
    close(log);
    return children->is_running[child];
}

/* Sleeps until the time is up, a signal comes, a child ends or `input` is ready. libuv cannot watch
 * an input that is a file, so this polls the input beside the loop. */
static bool watch(Children *children, struct pollfd input, int timeout_ms, bool *has_input,
                  Problem *problem)
{
    struct pollfd watched[] = {input, {uv_backend_fd(&children->loop), POLLIN}};
    poll(watched, COUNT_OF(watched), timeout_ms);
    *has_input = watched[0].revents;
    uv_run(&children->loop, UV_RUN_NOWAIT);
    if (children->was_interrupted)
        return problem_set(problem, "interrupted");
    return !*children->failure.text || problem_set(problem, "%s", children->failure.text);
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

static bool has_ended(void *is_running, Problem *problem)
{
    (void)problem;
    return !*(bool *)is_running;
}

bool children_finish(Children *children, Child child, int signal, Problem *problem)
{
    REQUIRE(children->is_running[child]);
    children->may_end[child] = true;
    uv_process_kill(&children->processes[child], signal);
    char what[64];
    snprintf(what, sizeof what, "%s to end", NAMES[child]);
    return children_wait_until(children, has_ended, &children->is_running[child], what, problem);
}
