/* The first reading of a file, which judges each row as the daemon will, and beside the others.
 *
 * The caller fills in the first members, which are borrowed, and zeroes the rest. A CheckedFile
 * owns those until checked_file_free(), which must follow a failure too. */
#pragma once

#include "files/load/repeats.h"
#include "files/load/row_id.h"

typedef struct {
    const Buffer *text;
    const RowRules *rules;
    const RetryingClient *client; /* Which will send it. */
    const char *run;
    /* Gets each bad row's line and cause, once it has been counted. */
    void (*report)(void *context, const char *fault);
    void *context;

    Header header;
    size_t good_count, bad_count;
    bool is_broken; /* A fault left the rest of the file unread. */
    bool has_labels;
    Buffer bad_lines; /* A bit for each line, up to the last bad one. */
    Repeats repeats;
    LoadHash hash;   /* Of the rows as they were read, until joined_file_review(). */
    Buffer warnings; /* All but those of `repeats`. */
} CheckedFile;

/* Fails only if the header is wrong. */
bool checked_file_read(CheckedFile *checked, Problem *problem);

/* For a row that request_file_next() could read. */
bool checked_file_is_bad(const CheckedFile *checked, size_t line);

/* Whether each row is one request, as it stands. */
bool checked_file_is_sent_as_read(const CheckedFile *checked);

void checked_file_free(CheckedFile *checked);
