/* Recognising cells that are probably not the codes that somebody meant to load. */
#pragma once

#include <regex.h>
#include <stdbool.h>

typedef enum {
    SUSPECT_MANGLED, /* What a spreadsheet leaves of text that it took for a number or a date. */
    SUSPECT_HEADING, /* Like "Licence key". */
    SUSPECT_SUMMARY, /* Like "Total". */
    SUSPECT_COUNT
} Suspect;

/* Owns its patterns until suspects_free(). */
typedef struct {
    regex_t patterns[SUSPECT_COUNT];
} Suspects;

void suspects_init(Suspects *suspects);
bool suspects_match(const Suspects *suspects, Suspect suspect, const char *cell);
void suspects_free(Suspects *suspects);
