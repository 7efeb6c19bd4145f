#include "files/table/header.h"

#include <ctype.h>

#include "base/memory.h"
#include "files/table/comment.h"

#define DELIMITERS ",;\t"
#define MAX_HEADER_BYTES (64 * KIB)
#define COMPARED_BYTES 64 /* Of a heading, in the search for the nearest. */

const char *header_fold(Arena *arena, Span heading)
{
    heading = cell_trim(heading);
    char *copy = arena_copy(arena, heading.bytes, heading.length), *to = copy;
    for (const char *from = copy; *from; to++) {
        size_t space_bytes = text_starts_with(from, "\u00A0")   ? 2
                             : text_starts_with(from, "\u202F") ? 3
                                                                : 0;
        *to = *(space_bytes ? " " : from);
        from += MAX_OF(space_bytes, 1);
    }
    *to = '\0';
    return text_is_utf8(heading) ? text_fold(arena, copy) : copy;
}

/* Takes a first line like "sep=;", by which Excel is told the delimiter. */
static char take_declared_delimiter(Cursor *cursor)
{
    Cursor rest = *cursor;
    Span line = cursor_take_line(&rest);
    if (line.length != strlen("sep=;\n") || strncasecmp(line.bytes, "sep=", 4) != 0 ||
        line.bytes[4] == '"')
        return '\0';
    *cursor = rest;
    return line.bytes[4];
}

static void count_columns(Header *header, HeadingTest is_known, const void *context)
{
    Cursor line = header->start;
    line.text.length = MIN_OF(line.text.length, MAX_HEADER_BYTES);
    RowReader reader;
    row_reader_open(&reader, line, header->delimiter);
    header->column_count = row_reader_next(&reader) ? reader.row.count : 0;

    Arena arena = {0};
    const char *cell = reader.row.cells.bytes;
    for (size_t i = 0; i < header->column_count; i++, cell = cell_after(cell))
        header->known_count += *cell && is_known(header_fold(&arena, span_of(cell)), context);
    arena_free(&arena);
    row_reader_close(&reader);
}

/* On one line, the delimiter that gives the most columns wins. */
static bool is_better(const Header *trial, const Header *best)
{
    if (trial->known_count != best->known_count)
        return trial->known_count > best->known_count;
    return trial->known_count && trial->start.line == best->start.line &&
           trial->column_count > best->column_count;
}

/* After a quote, the row may go on in the next line. */
static bool may_split(Span line, char delimiter)
{
    return memchr(line.bytes, delimiter, line.length) || memchr(line.bytes, '"', line.length);
}

static bool splits_a_row(Cursor start, char delimiter)
{
    if (!memchr(start.text.bytes, delimiter, start.text.length))
        return false;
    RowReader reader;
    bool splits = false;
    row_reader_open(&reader, start, delimiter);
    while (!splits && row_reader_next(&reader))
        splits = reader.row.count > 1;
    row_reader_close(&reader);
    return splits;
}

/* A single column shows no delimiter in its header. But any that a row uses must be noticed, or a
 * table would be taken for a list of long values. */
static char delimiter_in_use(Cursor start, const char *delimiters)
{
    for (const char *delimiter = delimiters; *delimiter; delimiter++)
        if (splits_a_row(start, *delimiter))
            return *delimiter;
    return delimiters[0];
}

Header header_find(Span text, HeadingTest is_known, const void *context)
{
    Cursor top = {text, 1};
    const char declared[] = {take_declared_delimiter(&top), '\0'};
    const char *delimiters = *declared ? declared : DELIMITERS;

    Header best = {top, top};
    for (Cursor cursor = top; cursor.text.length && cursor.line <= HEADER_SEARCH_LINES;) {
        const Cursor start = cursor;
        const Span line = cursor_take_line(&cursor);
        for (const char *delimiter = delimiters; *delimiter; delimiter++) {
            Header trial = {top, start, *delimiter};
            if (delimiter == delimiters || may_split(line, *delimiter))
                count_columns(&trial, is_known, context);
            if (is_better(&trial, &best))
                best = trial;
        }
    }
    if (best.column_count <= 1)
        best.delimiter = delimiter_in_use(best.start, delimiters);
    return best;
}

void header_assume(Header *header)
{
    RowReader reader;
    row_reader_open(&reader, header->top, header->delimiter);
    do
        header->start = reader.next;
    while (row_reader_next(&reader) && !reader.row.filled);
    header->column_count = reader.row.count;
    row_reader_close(&reader);
}

/* Several words, a comment, a label, or one word with a capital. */
static bool looks_like_title(const char *cell)
{
    if (strchr(cell, ' ') || *cell == '#' || comment_is(span_of(cell), true) ||
        cell[strlen(cell) - 1] == ':')
        return true;
    return isupper((uint8_t)*cell) && !strpbrk(cell + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@");
}

bool header_is_below_row(const Header *header)
{
    Cursor above = header->top;
    while (above.line + 1 < header->start.line)
        cursor_take_line(&above);
    RowReader reader;
    row_reader_open(&reader, above, header->delimiter);
    const Row *row = &reader.row;
    bool is_row = above.line < header->start.line && row_reader_next(&reader) &&
                  row->filled == header->column_count && *row->cells.bytes &&
                  !looks_like_title(row->cells.bytes);
    row_reader_close(&reader);
    return is_row;
}

/* The fewest edits that make `wanted` the start of `heading`, as "on hand" is of "on hand (new)".
 */
static size_t edits_to_start(const char *wanted, const char *heading)
{
    const size_t length = strnlen(wanted, COMPARED_BYTES);
    size_t edits[COMPARED_BYTES + 1], fewest = length;
    for (size_t i = 0; i <= length; i++)
        edits[i] = i;
    for (; *heading; heading++) {
        size_t diagonal = edits[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t by_replacing = diagonal + (wanted[i - 1] != *heading);
            diagonal = edits[i];
            edits[i] = MIN_OF(by_replacing, MIN_OF(edits[i], edits[i - 1]) + 1);
        }
        fewest = MIN_OF(fewest, edits[length]);
    }
    return fewest;
}

const char *header_nearest(const Row *headings, const char *wanted)
{
    Arena arena = {0};
    const char *nearest = "", *heading = headings->cells.bytes;
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < headings->count; i++, heading = cell_after(heading)) {
        size_t edits = edits_to_start(wanted, header_fold(&arena, span_of(heading)));
        if (*heading && edits < fewest) {
            fewest = edits;
            nearest = heading;
        }
    }
    arena_free(&arena);
    return nearest;
}
