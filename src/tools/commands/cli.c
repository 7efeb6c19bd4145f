#include "commands/cli.h"

#include <argp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/config_load.h"
#include "base/memory.h"
#include "terminal/command.h"

#define FIRST_FLAG_KEY 256 /* For argp: past every short option. */

#define KEY_USAGE (FIRST_FLAG_KEY - 1)

/* Every command, in the order of --help. Each is defined in the file of its name. */
#define EACH_COMMAND(X) \
    X(RUN_COMMAND)      \
    X(MIGRATE_COMMAND)  \
    X(CHECK_COMMAND)    \
    X(RESUME_COMMAND)   \
    X(CONFIG_COMMAND)   \
    X(SEND_COMMAND)     \
    X(STATUS_COMMAND)   \
    X(TAIL_COMMAND)     \
    X(IMPORT_COMMAND)   \
    X(LOAD_COMMAND)     \
    X(EXPORT_COMMAND)   \
    X(ERASE_COMMAND)    \
    X(ARCHIVE_COMMAND)  \
    X(SCHEMA_COMMAND)   \
    X(CONSOLE_COMMAND)  \
    X(SANDBOX_COMMAND)

#define DECLARE(command) extern const Command command;
#define POINT_TO(command) &(command),
EACH_COMMAND(DECLARE)
static const Command *const COMMANDS[] = {EACH_COMMAND(POINT_TO)};

enum {
    FLAG_CONFIG = MAX_FLAGS,
    FLAG_VERSION,
    FLAG_COUNT
};

static const struct argp_option COMMON_OPTIONS[] = {
    {"config", FIRST_FLAG_KEY + FLAG_CONFIG, "FILE", 0,
     "read settings from FILE, not " DEFAULT_CONFIG_PATH, -1},
    {"version", FIRST_FLAG_KEY + FLAG_VERSION, NULL, 0, "show the version", -1},
    {"help", 'h', NULL, 0, "show this help", -1},
    {"usage", KEY_USAGE, NULL, OPTION_HIDDEN}, /* argp's messages advise it. */
};

/* The arena owns the lists. */
typedef struct {
    List values[FLAG_COUNT];
    Arena arena;
} GivenFlags;

static error_t on_flag(int key, char *value, struct argp_state *state)
{
    GivenFlags *given = state->input;
    if (key == 'h' || key == KEY_USAGE)
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
    if (key < FIRST_FLAG_KEY || key >= FIRST_FLAG_KEY + FLAG_COUNT)
        return ARGP_ERR_UNKNOWN;
    list_append(&given->values[key - FIRST_FLAG_KEY], &given->arena, value ? value : "");
    return 0;
}

/* Returns the index of the first operand. It exits after --help, and on a wrong flag. */
static int read_flags(const Command *command, unsigned how, int argc, char **argv,
                      GivenFlags *given)
{
    struct argp_option options[MAX_FLAGS + COUNT_OF(COMMON_OPTIONS) + 1] = {0}, *option = options;
    for (int i = 0; i < MAX_FLAGS; i++) {
        const Flag *flag = &command->flags[i];
        if (flag->name)
            *option++ =
                (struct argp_option){flag->name, FIRST_FLAG_KEY + i, flag->value, 0, flag->help};
    }
    memcpy(option, COMMON_OPTIONS, sizeof COMMON_OPTIONS);
    const char *help = arena_format(&given->arena, "%s\v%s", command->summary,
                                    command->details ? command->details : "");
    const struct argp parser = {options, on_flag, command->operands, help};
    int first_operand;
    REQUIRE(argp_parse(&parser, argc, argv, how | ARGP_NO_HELP, &first_operand, given) == 0);
    return first_operand;
}

/* Stops at the command's name. */
static int read_common_flags(int argc, char **argv, GivenFlags *given)
{
    Command all = {.operands = "COMMAND",
                   .summary = "Hands out limited things, and never one too many.",
                   .details = "Commands:"};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        all.details = arena_format(&given->arena, "%s\n  %-8s %s", all.details, COMMANDS[i]->name,
                                   COMMANDS[i]->summary);
    return read_flags(&all, ARGP_IN_ORDER, argc, argv, given);
}

static const Command *find_command(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        if (strcmp(COMMANDS[i]->name, name) == 0)
            return COMMANDS[i];
    return NULL;
}

static int invoke(const Command *command, const List *values, int count, char **operands)
{
    if (count < command->least_operands || count > command->most_operands)
        return command_fail("%s takes %s; see headcount %s --help", command->name,
                            command->operands ? command->operands : "no arguments", command->name);
    Config config = {0};
    Problem problem;
    Invocation invocation = {
        .config = &config, .operands = operands, .operand_count = count, .repeated_flags = values};
    for (int i = 0; i < MAX_FLAGS; i++)
        invocation.flags[i] = list_last(values[i]);
    bool ok =
        command->ignores_settings || config_load(&config, list_last(values[FLAG_CONFIG]), &problem);
    int status = ok ? command->run(&invocation) : command_fail("%s", problem.text);
    config_free(&config);
    return status;
}

static int dispatch(int argc, char **argv, GivenFlags *given)
{
    int at = read_common_flags(argc, argv, given);
    const Command *command = at < argc ? find_command(argv[at]) : NULL;
    if (at < argc && !command)
        return command_fail("unknown command \"%s\"; see headcount --help", argv[at]);
    if (command) {
        argv[at] = arena_format(&given->arena, "headcount %s", command->name);
        at += read_flags(command, 0, argc - at, argv + at, given);
    }
    if (given->values[FLAG_VERSION].count) {
        puts("headcount " HEADCOUNT_VERSION);
        return EXIT_SUCCESS;
    }
    return command ? invoke(command, given->values, argc - at, argv + at)
                   : command_fail("no command given; see headcount --help");
}

int cli_main(int argc, char **argv)
{
    /* hiredis writes to its sockets without asking for an error in place of this signal. */
    signal(SIGPIPE, SIG_IGN);
    argp_err_exit_status = EXIT_TROUBLE;
    GivenFlags given = {0};
    int status = dispatch(argc, argv, &given);
    arena_free(&given.arena);
    return status;
}
