/* Finding a table's header, which may stand below a title, and the delimiter that it uses. */
#pragma once

#include "files/table/row_reader.h"

#define HEADER_SEARCH_LINES 100

/* It borrows the text. */
typedef struct {
    Cursor top;   /* The first line, or the one after Excel's "sep=;". */
    Cursor start; /* The header's line, or without one the top. */
    char delimiter;
    size_t column_count; /* 0 without a header. */
    size_t known_count;  /* Of the columns whose headings were known. */
} Header;

/* Gets a heading from header_fold(). */
typedef bool (*HeadingTest)(const char *heading, const void *context);

/* The header is the first of the lines that have the most known headings. */
Header header_find(Span text, HeadingTest is_known, const void *context);

/* Where no header was found, takes the first line that is not empty for one. */
void header_assume(Header *header);

/* Whether the line right above the header could be a row as well as a title. */
bool header_is_below_row(const Header *header);

/* The heading that is most like `wanted`, which is folded. */
const char *header_nearest(const Row *headings, const char *wanted);

/* Trimmed and case folded, and with a plain space for each no-break one. */
const char *header_fold(Arena *arena, Span heading);
