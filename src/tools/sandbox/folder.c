#include "sandbox/folder.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define TEMPLATE "/headcount-sandbox-XXXXXX"
#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-"
#define MOST_OPEN_FOLDERS 8

/* A socket's path holds about 100 bytes, and MariaDB's installer splits paths at spaces. */
static const char *choose_parent(size_t most_bytes)
{
    const char *parent = getenv("TMPDIR");
    bool will_do = parent && *parent == '/' && strlen(parent) <= most_bytes &&
                   !parent[strspn(parent, PLAIN_CHARACTERS)];
    return will_do ? parent : "/tmp";
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

static _Noreturn void remove_when_unused(const char *path, int users)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setsid();
    close(STDIN_FILENO);
    char nothing;
    while (read(users, &nothing, 1) > 0)
        continue;
    nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    _exit(EXIT_SUCCESS);
}

bool temporary_folder_make(TemporaryFolder *folder, Problem *problem)
{
    const char *parent = choose_parent(sizeof folder->path - sizeof TEMPLATE);
    snprintf(folder->path, sizeof folder->path, "%s" TEMPLATE, parent);
    if (!mkdtemp(folder->path))
        return problem_set(problem, "cannot make a folder in %s: %s", parent, strerror(errno));
    int ends[2];
    if (pipe(ends) != 0 || (folder->remover = fork()) < 0) {
        problem_set(problem, "cannot start a process: %s", strerror(errno));
        rmdir(folder->path);
        return false;
    }
    if (folder->remover == 0) {
        close(ends[1]);
        remove_when_unused(folder->path, ends[0]);
    }
    close(ends[0]);
    folder->in_use = ends[1];
    return true;
}

void temporary_folder_remove(TemporaryFolder *folder)
{
    if (folder->remover <= 0)
        return;
    close(folder->in_use);
    waitpid(folder->remover, NULL, 0);
}
