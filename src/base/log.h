/* One line per happening on standard error. Under the journal a line starts with its syslog
 * priority, and otherwise with the time. Whatever the text holds, it stays one printable line. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void log_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
void log_warning(const char *format, ...) __attribute__((format(printf, 1, 2)));
void log_info(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Why something failed, in words for people. */
typedef struct {
    char text[512];
} Problem;

/* Returns false, for `return problem_set(...)`. */
bool problem_set(Problem *problem, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Keeps a lasting failure of one server from flooding the log: each cause is logged once, and so
 * is the end. Zero it and set `subject`. */
typedef struct {
    const char *subject;
    uint64_t causes[8]; /* Hashes of those logged. */
    unsigned cause_count;
} Outage;

void outage_report(Outage *outage, const char *cause);
void outage_end(Outage *outage);

static inline bool outage_is_on(const Outage *outage)
{
    return outage->cause_count > 0;
}
