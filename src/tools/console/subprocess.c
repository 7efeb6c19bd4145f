#include "console/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/list.h"

#define COMPLAINT_START "headcount: "

/* Returns 0 or an errno. */
static int spawn(Subprocess *child, const char *const *words, int output)
{
    const char *path = child->console->config->path;
    Arena arena = {0};
    List argv = {0};
    list_append(&argv, &arena, "headcount");
    list_append(&argv, &arena, "--config");
    list_append(&argv, &arena, path ? path : "/dev/null");
    do
        list_append(&argv, &arena, *words);
    while (*words++);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, child->errors, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawn(&child->pid, "/proc/self/exe", &files, &attributes,
                            (char *const *)argv.items, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    arena_free(&arena);
    return error;
}

static void release(Subprocess *child)
{
    close(child->errors);
    sem_post(&child->console->command_slots);
}

bool subprocess_start(Subprocess *child, Console *console, const char *const *words,
                      Problem *problem)
{
    if (sem_trywait(&console->command_slots) != 0)
        return problem_set(problem, "Other downloads or erasures are under way. Try again soon.");
    *child = (Subprocess){console, .errors = memfd_create("errors", MFD_CLOEXEC)};
    int ends[2] = {-1, -1};
    int error =
        child->errors < 0 || pipe2(ends, O_CLOEXEC) != 0 ? errno : spawn(child, words, ends[1]);
    child->output = ends[0];
    close(ends[1]);
    if (!error)
        return true;
    close(child->output);
    release(child);
    return problem_set(problem, "cannot run headcount %s: %s", words[0], strerror(error));
}

ssize_t subprocess_read(Subprocess *child, char *bytes, size_t most_bytes)
{
    return TEMP_FAILURE_RETRY(read(child->output, bytes, most_bytes));
}

bool subprocess_finish(Subprocess *child, Problem *problem)
{
    close(child->output);
    int status = -1;
    TEMP_FAILURE_RETRY(waitpid(child->pid, &status, 0));
    char said[sizeof problem->text] = "";
    bool has_said = pread(child->errors, said, sizeof said - 1, 0) > 0;
    release(child);
    size_t skipped = text_starts_with(said, COMPLAINT_START) ? strlen(COMPLAINT_START) : 0;
    return status == 0 ||
           problem_set(problem, "%s", has_said ? said + skipped : "it was cut short");
}
