#include "console/subprocess.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/list.h"

#define COMPLAINT_START "headcount: "

static void on_end(uv_process_t *process, int64_t status, int signal)
{
    ((Subprocess *)process->data)->has_succeeded = !status && !signal;
    uv_close((uv_handle_t *)process, NULL);
}

static void wait_for_end(Subprocess *child)
{
    uv_run(&child->loop, UV_RUN_DEFAULT);
    uv_loop_close(&child->loop);
}

/* Returns 0 or an error of libuv. */
static int spawn(Subprocess *child, const char *const *words, int input, int output)
{
    int error = uv_loop_init(&child->loop);
    if (error)
        return error;
    const char *path = child->console->config->path;
    Arena arena = {0};
    List argv = {0};
    list_append(&argv, &arena, "headcount");
    list_append(&argv, &arena, "--config");
    list_append(&argv, &arena, path ? path : "/dev/null");
    do
        list_append(&argv, &arena, *words);
    while (*words++);

    uv_stdio_container_t streams[] = {{UV_INHERIT_FD, .data.fd = input},
                                      {UV_INHERIT_FD, .data.fd = output},
                                      {UV_INHERIT_FD, .data.fd = child->errors}};
    uv_process_options_t options = {on_end, "/proc/self/exe", (char **)argv.items, .stdio_count = 3,
                                    .stdio = streams};
    child->process.data = child;
    error = uv_spawn(&child->loop, &child->process, &options);
    arena_free(&arena);
    if (error) {
        uv_close((uv_handle_t *)&child->process, NULL);
        wait_for_end(child);
    }
    return error;
}

/* Returns a file in memory that holds `text`, or -1. */
static int open_memory_file(const char *text)
{
    int file = memfd_create("headcount", MFD_CLOEXEC);
    if (file < 0 || pwrite(file, text, strlen(text), 0) == (ssize_t)strlen(text))
        return file;
    close(file);
    return -1;
}

static void release(Subprocess *child)
{
    close(child->errors);
    sem_post(&child->console->command_slots);
}

bool subprocess_start(Subprocess *child, Console *console, const char *const *words,
                      const char *input, Problem *problem)
{
    if (sem_trywait(&console->command_slots) != 0)
        return problem_set(problem, "Other downloads or erasures are under way. Try again soon.");
    *child = (Subprocess){console, .errors = open_memory_file("")};
    int input_file = open_memory_file(input);
    int ends[2] = {-1, -1};
    int error =
        child->errors < 0 || input_file < 0 ? uv_translate_sys_error(errno) : uv_pipe(ends, 0, 0);
    error = error ? error : spawn(child, words, input_file, ends[1]);
    close(input_file);
    child->output = ends[0];
    close(ends[1]);
    if (!error)
        return true;
    close(child->output);
    release(child);
    return problem_set(problem, "cannot run headcount %s: %s", words[0], uv_strerror(error));
}

ssize_t subprocess_read(Subprocess *child, char *bytes, size_t most_bytes)
{
    return TEMP_FAILURE_RETRY(read(child->output, bytes, most_bytes));
}

bool subprocess_finish(Subprocess *child, Problem *problem)
{
    close(child->output);
    wait_for_end(child);
    char said[sizeof problem->text] = "";
    bool has_said = pread(child->errors, said, sizeof said - 1, 0) > 0;
    release(child);
    size_t skipped = text_starts_with(said, COMPLAINT_START) ? strlen(COMPLAINT_START) : 0;
    return child->has_succeeded ||
           problem_set(problem, "%s", has_said ? said + skipped : "it was cut short");
}
