#include "commands/cli.h"

#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/config_load.h"
#include "base/memory.h"
#include "terminal/command.h"

#define FIRST_FLAG_CODE 256 /* For getopt: past every short option. */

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
    FLAG_HELP,
    FLAG_VERSION,
    FLAG_COUNT
};

static const Flag COMMON_FLAGS[FLAG_COUNT] = {
    [FLAG_CONFIG] = {"config", "FILE", "read settings from FILE, not " DEFAULT_CONFIG_PATH},
    [FLAG_HELP] = {"help", NULL, "show this help"},
    [FLAG_VERSION] = {"version", NULL, "show the version"},
};

/* The flags that were given. The arena owns the lists. */
typedef struct {
    List values[FLAG_COUNT];
    Arena arena;
} GivenFlags;

/* NULL where `command`, which may itself be NULL, has no such flag. */
static const Flag *flag_at(const Command *command, int index)
{
    const Flag *flag = command && index < MAX_FLAGS ? &command->flags[index] : &COMMON_FLAGS[index];
    return flag->name ? flag : NULL;
}

static void print_help(const Command *command)
{
    if (command) {
        printf("Usage: headcount %s [OPTION]...%s%s\n%s\n", command->name,
               command->operands ? " " : "", command->operands ? command->operands : "",
               command->summary);
        if (command->details)
            printf("\n%s\n", command->details);
    } else {
        puts("Usage: headcount COMMAND [OPTION]...\n"
             "Hands out limited things, and never one too many.\n\nCommands:");
        for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
            printf("  %-9s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    }
    puts("\nOptions:");
    for (int i = 0; i < FLAG_COUNT; i++) {
        const Flag *flag = flag_at(command, i);
        if (!flag)
            continue;
        int width = printf("  --%s %s", flag->name, flag->value ? flag->value : "");
        printf("%*s%s\n", MAX_OF(22 - width, 1), "", flag->help);
    }
}

static void complain_of_flag(int code, const char *word)
{
    if (code == ':')
        command_fail("no value for %s; see --help", word);
    else if (optopt >= FIRST_FLAG_CODE)
        command_fail("%s: that option takes no value; see --help", word);
    else if (optopt)
        command_fail("unknown option -%c; see --help", optopt);
    else
        command_fail("unknown option %s; see --help", word);
}

/* Leaves optind at the first operand. Without a command, it stops at the command's name. */
static bool read_flags(const Command *command, int argc, char **argv, GivenFlags *given)
{
    struct option options[FLAG_COUNT + 1] = {0};
    int count = 0;
    for (int i = 0; i < FLAG_COUNT; i++) {
        const Flag *flag = flag_at(command, i);
        if (flag)
            options[count++] =
                (struct option){flag->name, flag->value != NULL, 0, FIRST_FLAG_CODE + i};
    }

    optind = 0;
    for (int code; (code = getopt_long(argc, argv, command ? ":h" : "+:h", options, NULL)) != -1;) {
        if (code == ':' || code == '?') {
            complain_of_flag(code, argv[MAX_OF(optind - 1, 1)]);
            return false;
        }
        list_append(&given->values[code == 'h' ? FLAG_HELP : code - FIRST_FLAG_CODE], &given->arena,
                    optarg ? optarg : "");
    }
    return true;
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
    const Command *command = NULL;
    if (!read_flags(NULL, argc, argv, given))
        return EXIT_TROUBLE;
    if (optind < argc) {
        argc -= optind;
        argv += optind;
        command = find_command(argv[0]);
        if (!command)
            return command_fail("unknown command \"%s\"; see headcount --help", argv[0]);
        if (!read_flags(command, argc, argv, given))
            return EXIT_TROUBLE;
    }

    if (given->values[FLAG_HELP].count)
        print_help(command);
    else if (given->values[FLAG_VERSION].count)
        puts("headcount " HEADCOUNT_VERSION);
    else if (command)
        return invoke(command, given->values, argc - optind, argv + optind);
    else
        return command_fail("no command given; see headcount --help");
    return EXIT_SUCCESS;
}

int cli_main(int argc, char **argv)
{
    /* hiredis writes to its sockets without asking for an error in place of this signal. */
    signal(SIGPIPE, SIG_IGN);
    GivenFlags given = {0};
    int status = dispatch(argc, argv, &given);
    arena_free(&given.arena);
    return status;
}
