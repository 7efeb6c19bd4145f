#include "terminal/command.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "protocol/value.h"

__attribute__((format(printf, 2, 0))) static void complain(const char *label, const char *format,
                                                           va_list arguments)
{
    char text[1024];
    vsnprintf(text, sizeof text, format, arguments);
    Buffer line = {0};
    text_add_printable(&line, span_of(text));
    fprintf(stderr, "headcount: %s%s\n", label, buffer_text(&line));
    buffer_free(&line);
}

int command_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain("", format, arguments);
    va_end(arguments);
    return EXIT_TROUBLE;
}

void command_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain("warning: ", format, arguments);
    va_end(arguments);
}

static void on_interrupt(int number)
{
    (void)number;
    _exit(EXIT_SUCCESS);
}

void command_succeed_on_interrupt(void)
{
    signal(SIGINT, on_interrupt);
    signal(SIGTERM, on_interrupt);
}

int command_conclude(bool ok, const Problem *problem)
{
    return ok ? EXIT_SUCCESS : command_fail("%s", problem->text);
}

bool command_read_time(const char *name, const char *flag, int64_t *time_ms, Problem *problem)
{
    cJSON *time = cJSON_CreateStringReference(flag);
    const char *fault = value_time(time, time_ms);
    cJSON_Delete(time);
    return !fault || problem_set(problem, "--%s %s", name, fault);
}

bool command_read_user(Buffer *user, Problem *problem)
{
    char bytes[4 * KIB];
    size_t length = fread(bytes, 1, sizeof bytes, stdin);
    if (ferror(stdin) || length == sizeof bytes || memchr(bytes, '\0', length))
        return problem_set(problem, "standard input must have one user, and nothing else");
    Span name = text_trim((Span){bytes, length});
    buffer_add_bytes(user, name.bytes, name.length);
    return true;
}

bool command_read_timeout(const char *flag, const char *fallback, int64_t *timeout_ms,
                          Problem *problem)
{
    char *end;
    double seconds = strtod(flag ? flag : fallback, &end);
    if (*end || !(seconds >= 0.001 && seconds <= DAY_SECONDS))
        return problem_set(problem, "--timeout must be a number of seconds above 0, up to a day");
    *timeout_ms = (int64_t)(seconds * SECOND_MS);
    return true;
}
