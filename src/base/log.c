#include "base/log.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

/* Children inherit JOURNAL_STREAM, so it counts only if it names our standard error. */
static bool writes_to_journal(void)
{
    const char *stream = getenv("JOURNAL_STREAM");
    struct stat file;
    if (!stream || fstat(STDERR_FILENO, &file) != 0)
        return false;
    char own[48];
    snprintf(own, sizeof own, "%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
    return strcmp(stream, own) == 0;
}

__attribute__((format(printf, 3, 0))) static void write_line(int priority, const char *level,
                                                             const char *format, va_list arguments)
{
    char text[1024];
    vsnprintf(text, sizeof text, format, arguments);

    /* Large enough never to grow, because running out of memory is logged too. */
    char storage[4 * sizeof text + 64];
    Buffer line = {.bytes = storage, .capacity = sizeof storage};
    if (writes_to_journal()) {
        buffer_format(&line, "<%d>", priority);
    } else {
        clock_add_time(&line, clock_now_ms());
        buffer_format(&line, " %s: ", level);
    }
    text_add_printable(&line, span_of(text));
    buffer_add_char(&line, '\n');
    fwrite(line.bytes, 1, line.length, stderr);
}

#define WRITE_LINE(priority, level, format)             \
    do {                                                \
        va_list arguments;                              \
        va_start(arguments, format);                    \
        write_line(priority, level, format, arguments); \
        va_end(arguments);                              \
    } while (0)

void log_error(const char *format, ...)
{
    WRITE_LINE(LOG_ERR, "error", format);
}

void log_warning(const char *format, ...)
{
    WRITE_LINE(LOG_WARNING, "warning", format);
}

void log_info(const char *format, ...)
{
    WRITE_LINE(LOG_INFO, "info", format);
}

bool problem_set(Problem *problem, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem->text, sizeof problem->text, format, arguments);
    va_end(arguments);
    return false;
}

/* Servers put row numbers and the like in their messages, which do not make a new cause. */
static uint64_t hash_without_digits(const char *cause)
{
    uint64_t hash = 0;
    for (; *cause; cause++)
        if (!isdigit((uint8_t)*cause))
            hash = hash * 31 + (uint8_t)*cause;
    return hash;
}

void outage_report(Outage *outage, const char *cause)
{
    uint64_t hash = hash_without_digits(cause);
    for (unsigned i = 0; i < outage->cause_count; i++)
        if (outage->causes[i] == hash)
            return;
    if (outage->cause_count == COUNT_OF(outage->causes))
        return;
    outage->causes[outage->cause_count++] = hash;
    log_error("%s: %s", outage->subject, cause);
}

void outage_prolong(Outage *outage, uint64_t now_ms)
{
    outage->lasts_until_ms = now_ms + 2500;
}

void outage_note_success(Outage *outage, uint64_t now_ms)
{
    if (!outage_is_on(outage) || now_ms < outage->lasts_until_ms)
        return;
    log_info("%s: working again", outage->subject);
    outage->cause_count = 0;
}
