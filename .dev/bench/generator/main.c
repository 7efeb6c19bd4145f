/* The benchmark's load generator. It sends and times; Python writes the requests and judges. */
#include "burst.h"
#include "clients.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: headcount-bench MODE --socket PATH [OPTION]... <SCRIPT >RESULTS\n"
    "\n"
    "  burst      --queue LIST                 push every request, then wait\n"
    "  producers  --queue LIST [--clients N]   push a request, wait for its reply, repeat\n"
    "  commands   [--clients N]                the same with plain Redis commands\n"
    "  sql        --database NAME --user NAME [--password TEXT] [--warm-up SQL] [--clients N]\n"
    "\n"
    "The first line of the results has the processor time of each --meter PID.\n";

typedef struct {
    const char *mode;
    Target target;
    long clients;
    Meter meter;
} Arguments;

static _Noreturn void exit_with_usage(void)
{
    fputs(usage, stderr);
    exit(2);
}

static long parse_count(const char *text)
{
    char *end = NULL;
    long count = strtol(text, &end, 10);
    if (*end != '\0' || count < 1)
        exit_with_usage();
    return count;
}

static Arguments parse_arguments(int argc, char **argv)
{
    static const struct option options[] = {
        {"socket", required_argument, NULL, 's'},
        {"queue", required_argument, NULL, 'q'},
        {"database", required_argument, NULL, 'd'},
        {"user", required_argument, NULL, 'u'},
        {"password", required_argument, NULL, 'p'},
        {"warm-up", required_argument, NULL, 'w'},
        {"clients", required_argument, NULL, 'c'},
        {"meter", required_argument, NULL, 'm'},
        {0},
    };
    Arguments arguments = {.clients = 1};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 's')
            arguments.target.socket = optarg;
        else if (option == 'q')
            arguments.target.queue = optarg;
        else if (option == 'd')
            arguments.target.database = optarg;
        else if (option == 'u')
            arguments.target.user = optarg;
        else if (option == 'p')
            arguments.target.password = optarg;
        else if (option == 'w')
            arguments.target.warm_up = optarg;
        else if (option == 'c')
            arguments.clients = parse_count(optarg);
        else if (option == 'm')
            meter_add(&arguments.meter, (pid_t)parse_count(optarg));
        else
            exit_with_usage();
    }
    if (optind != argc - 1 || !arguments.target.socket)
        exit_with_usage();
    arguments.mode = argv[optind];
    return arguments;
}

/* NULL for a burst, which has no crowd. */
static const ClientKind *choose_clients(const char *mode, const Target *target)
{
    if (strcmp(mode, "burst") == 0 && target->queue)
        return NULL;
    if (strcmp(mode, "producers") == 0 && target->queue)
        return &producer_client;
    if (strcmp(mode, "commands") == 0)
        return &command_client;
    if (strcmp(mode, "sql") == 0 && target->database && target->user)
        return &sql_client;
    exit_with_usage();
}

int main(int argc, char **argv)
{
    Arguments arguments = parse_arguments(argc, argv);
    const ClientKind *kind = choose_clients(arguments.mode, &arguments.target);
    Script script = script_read(stdin);
    if (kind)
        crowd_run(kind, &arguments.target, (size_t)arguments.clients, &script, &arguments.meter);
    else
        burst_run(&arguments.target, &script, &arguments.meter);
    meter_print(&arguments.meter, stdout);
    script_print(&script, stdout);
    script_free(&script);
    return EXIT_SUCCESS;
}
