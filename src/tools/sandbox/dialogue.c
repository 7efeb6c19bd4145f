#include "sandbox/dialogue.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "protocol/json.h"
#include "sandbox/sandbox.h"

#define MAX_LINE_BYTES 200
#define BLANKS " \t\r"

static void print_json(const Sandbox *sandbox)
{
    Buffer line = {0};
    buffer_add_char(&line, '{');
    json_text(&line, "redis_url", sandbox->redis_url);
    json_text(&line, "config", sandbox->config.path);
    json_text(&line, "database_socket", sandbox->config.database.socket);
    printf("%s}\n", buffer_text(&line));
    buffer_free(&line);
}

static void print_invitation(const Sandbox *sandbox)
{
    printf("The sandbox is ready. Try it from another terminal:\n\n"
           "  export REDIS_URL=%s\n"
           "  headcount send --config %s op=set_event event=gig capacity=100\n"
           "  headcount status --config %s\n"
           "  headcount console --config %s\n"
           "  mariadb --no-defaults -S %s -u headcount headcount\n\n"
           "Here, \"advance SECONDS\" moves the clock and \"reset\" empties everything.\n"
           "Ctrl-C stops the sandbox and deletes its data.\n",
           sandbox->redis_url, sandbox->config.path, sandbox->config.path, sandbox->config.path,
           sandbox->config.database.socket);
}

static bool read_seconds(const char *word, int64_t *time_ms)
{
    const double past_any_clock = 1e12;
    char *end;
    double seconds = strtod(word, &end);
    if (*end || !(seconds >= 0))
        return false;
    *time_ms = llround(fmin(seconds, past_any_clock) * SECOND_MS);
    return true;
}

static bool refuse(const char *reason)
{
    printf("error: %s\n", reason);
    return true;
}

/* Prints one line in answer, unless the sandbox has failed. */
static bool obey(Sandbox *sandbox, char *line, Problem *problem)
{
    char *rest;
    const char *verb = strtok_r(line, BLANKS, &rest);
    const char *operand = strtok_r(NULL, BLANKS, &rest);
    if (text_equals(verb, "advance")) {
        int64_t by_ms;
        bool is_refused;
        if (!operand || strtok_r(NULL, BLANKS, &rest) || !read_seconds(operand, &by_ms))
            return refuse("advance takes a number of seconds, 0 or more");
        if (!sandbox_advance(sandbox, by_ms, &is_refused, problem))
            return is_refused && refuse(problem->text);
    } else if (!text_equals(verb, "reset") || operand) {
        return refuse("expected \"advance SECONDS\" or \"reset\"");
    } else if (!sandbox_reset(sandbox, problem)) {
        return false;
    }
    puts("ok");
    return true;
}

/* A byte at a time, since a wait would not see lines that stdio has read ahead. */
static bool obey_input(Sandbox *sandbox, Problem *problem)
{
    char line[MAX_LINE_BYTES + 1], byte;
    size_t length = 0;
    while (children_wait_for_input(&sandbox->children, STDIN_FILENO, problem)) {
        if (read(STDIN_FILENO, &byte, 1) != 1) {
            line[length] = '\0';
            return !length || obey(sandbox, line, problem);
        }
        if (byte != '\n') {
            if (length < MAX_LINE_BYTES)
                line[length++] = byte;
            continue;
        }
        line[length == MAX_LINE_BYTES ? 0 : length] = '\0';
        length = 0;
        if (!obey(sandbox, line, problem))
            return false;
    }
    return false;
}

bool dialogue_run(bool announces_in_json, Problem *problem)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    Sandbox sandbox = {0};
    bool ok = sandbox_open(&sandbox, problem);
    if (ok) {
        (announces_in_json ? print_json : print_invitation)(&sandbox);
        ok = obey_input(&sandbox, problem);
    }
    ok |= sandbox.children.was_interrupted;
    sandbox_close(&sandbox);
    return ok;
}
