/* What a command is, and how commands report trouble. Each defines its name, help and flags as a
 * Command in commands/, where it only reads its flags and calls the module that does the work. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"
#include "base/config.h"
#include "base/list.h"
#include "base/problem.h"

#define EXIT_REFUSED 1
#define EXIT_TROUBLE 2 /* Bad usage or settings, or no way to do the job. */
#define MAX_FLAGS 16
#define ANY_NUMBER 1000

typedef struct {
    const char *name;  /* Without the dashes. */
    const char *value; /* What help calls its value, or NULL if it takes none. */
    const char *help;
} Flag;

/* All of it is borrowed for the length of the call. */
typedef struct {
    const Config *config;
    char **operands; /* Ends at NULL. */
    int operand_count;
    const char *flags[MAX_FLAGS]; /* As in Command: the value, "" if it has none, or NULL. */
    const List *repeated_flags;   /* Likewise: every value, where `flags` has only the last. */
} Invocation;

typedef struct {
    const char *name;
    const char *operands; /* As shown in help. */
    const char *summary;  /* One line. */
    const char *details;  /* More lines of help, or NULL. */
    int least_operands, most_operands;
    Flag flags[MAX_FLAGS];
    bool ignores_settings;                    /* So it works for a user who may not read them. */
    int (*run)(const Invocation *invocation); /* Returns the exit status. */
} Command;

/* Prints "headcount: ..." as one printable line on standard error. Returns EXIT_TROUBLE. */
int command_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same for "headcount: warning: ...". */
void command_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For a command that runs until Ctrl-C or SIGTERM, and has nothing to undo then. */
void command_succeed_on_interrupt(void);

/* The exit status of a command that has nothing but success or a problem to report. */
int command_conclude(bool ok, const Problem *problem);

/* Reads the value of the flag `name` as the protocol reads a time. */
bool command_read_time(const char *name, const char *flag, int64_t *time_ms, Problem *problem);

/* Reads one user from standard input, which unlike an argument is not in the list of processes.
 * The caller frees `user`, also after a failure. */
bool command_read_user(Buffer *user, Problem *problem);

/* Reads the seconds of a --timeout flag, or `fallback` if it was not given. */
bool command_read_timeout(const char *flag, const char *fallback, int64_t *timeout_ms,
                          Problem *problem);
