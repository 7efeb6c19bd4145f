/* One line per happening on standard error. Under the journal a line starts with its syslog
 * priority, and otherwise with the time. Whatever the text holds, it stays one printable line. */
#pragma once

void log_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
void log_warning(const char *format, ...) __attribute__((format(printf, 1, 2)));
void log_info(const char *format, ...) __attribute__((format(printf, 1, 2)));
