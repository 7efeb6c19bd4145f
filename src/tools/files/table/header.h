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

/* Gets a heading that is trimmed and case folded. */
typedef bool (*HeadingTest)(const char *heading, const void *context);

/* The header is the first of the lines that have the most known headings. */
Header header_find(Span text, HeadingTest is_known, const void *context);

/* Where no header was found, takes the first line that is not empty for one. */
void header_assume(Header *header);

/* A heading as a HeadingTest gets it. */
const char *header_fold(Arena *arena, Span heading);
