#include "base/log.h"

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

__attribute__((format(printf, 3, 0))) static void write_entry(int priority, const char *level,
                                                              const char *format, va_list arguments)
{
    char text[1024];
    vsnprintf(text, sizeof text, format, arguments);

    /* Room for every byte escaped, so the buffer never grows and never frees this array. */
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

#define WRITE_LINE(priority, level, format)              \
    do {                                                 \
        va_list arguments;                               \
        va_start(arguments, format);                     \
        write_entry(priority, level, format, arguments); \
        va_end(arguments);                               \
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
