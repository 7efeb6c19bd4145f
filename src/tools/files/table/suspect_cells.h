/* Recognising cells that may not mean what they say. */
#pragma once

#include <regex.h>
#include <stdbool.h>

typedef enum {
    SUSPECT_MANGLED,   /* What a spreadsheet leaves of text that it took for a number or a date. */
    SUSPECT_HEADING,   /* Like "Licence key". */
    SUSPECT_SUMMARY,   /* Like "Total". */
    SUSPECT_ONE_GROUP, /* Like 1.000 or 1,000. */
    SUSPECT_WHOLE_NUMBER, /* Like 1 000, 1,000,000 or 1.000,00, which have one reading. */
    SUSPECT_LOCAL_DATE,   /* Like 03/04/2027, and whatever follows it. */
    SUSPECT_DAY_NUMBER,   /* Like 46480.5, as a spreadsheet keeps a time. */
    SUSPECT_RANGE,        /* Like 1-12, or 1 2 3. */
    SUSPECT_EXPONENT,     /* Like 2.0E+01. */
    SUSPECT_PLACEHOLDER,  /* Like NULL. */
    SUSPECT_UNWANTED,     /* A status like "declined". */
    /* The rest are folded headings. */
    SUSPECT_STATUS,
    SUSPECT_STATE,
    SUSPECT_UNAVAILABLE,
    SUSPECT_SOLD,     /* Like "committed". */
    SUSPECT_FOR_SALE, /* Like "available". */
    SUSPECT_ON_SHELF, /* Like "on hand". */
    SUSPECT_INCOMING,
    SUSPECT_COUNT
} Suspect;

/* Owns its patterns until suspects_free(). */
typedef struct {
    regex_t patterns[SUSPECT_COUNT];
} Suspects;

void suspects_init(Suspects *suspects);
bool suspects_match(const Suspects *suspects, Suspect suspect, const char *cell);

/* The first of the headings that it matches, or SUSPECT_COUNT. */
Suspect suspects_read_heading(const Suspects *suspects, const char *column);
void suspects_free(Suspects *suspects);
