#include "cli/codefile/layout.h"

#include <ctype.h>

#include "base/memory.h"

#define DELIMITERS ",;\t"

/* How far down the header may be. */
#define HEAD_LINES 100
#define HEAD_BYTES (64 * KIB)

/* Takes a first line like "sep=;", by which Excel is told the delimiter. */
static char take_declared_delimiter(Place *place)
{
    Place rest = *place;
    Span line = place_take_line(&rest);
    if (line.length != strlen("sep=;\n") || strncasecmp(line.bytes, "sep=", 4) != 0 ||
        line.bytes[4] == '"')
        return '\0';
    *place = rest;
    return line.bytes[4];
}

/* Reads the row at `layout->start` as a header. Returns how many cells have the folded `name`. */
static size_t try_header(Layout *layout, const char *name)
{
    Place head = layout->start;
    head.text.length = MIN_OF(head.text.length, HEAD_BYTES);
    Table table;
    table_open(&table, head, layout->delimiter);
    layout->column_count = table_next(&table) ? table.row.count : 0;

    size_t matches = 0;
    Arena arena = {0};
    const char *cell = table.row.cells.bytes;
    for (size_t i = 0; i < layout->column_count; i++, cell = cell_after(cell)) {
        if (text_is_utf8(span_of(cell)) && strcmp(text_fold(&arena, cell), name) == 0) {
            layout->column = i;
            matches++;
        }
    }
    arena_free(&arena);
    table_close(&table);
    return matches;
}

/* The same with each delimiter. The one that gives the most columns wins. */
static size_t try_delimiters(Layout *layout, const char *delimiters, const char *name)
{
    size_t best_matches = 0;
    Layout trial = *layout;
    for (; *delimiters; delimiters++) {
        trial.delimiter = *delimiters;
        size_t matches = try_header(&trial, name);
        if (matches && trial.column_count > layout->column_count) {
            *layout = trial;
            best_matches = matches;
        }
    }
    return best_matches;
}

static bool splits_a_row(Place start, char delimiter)
{
    if (!memchr(start.text.bytes, delimiter, start.text.length))
        return false;
    Table table;
    bool splits = false;
    table_open(&table, start, delimiter);
    while (!splits && table_next(&table))
        splits = table.row.count > 1;
    table_close(&table);
    return splits;
}

/* A single column shows no delimiter in its header. But any that a row uses must be noticed, or a
 * table would be taken for a list of long codes. */
static char delimiter_in_use(Place start, const char *delimiters)
{
    for (const char *delimiter = delimiters; *delimiter; delimiter++)
        if (splits_a_row(start, *delimiter))
            return *delimiter;
    return delimiters[0];
}

/* Several words, a comment or fence, a label, or one word with a capital. */
static bool looks_like_title(Span line)
{
    if (memchr(line.bytes, ' ', line.length) || strchr("#`", line.bytes[0]) ||
        line.bytes[line.length - 1] == ':')
        return true;
    for (size_t i = 1; i < line.length; i++)
        if (isupper((uint8_t)line.bytes[i]) || isdigit((uint8_t)line.bytes[i]))
            return false;
    return isupper((uint8_t)line.bytes[0]);
}

static Span without_punctuation(Span line)
{
    while (line.length && strchr("\"" DELIMITERS, line.bytes[0]))
        line = (Span){line.bytes + 1, line.length - 1};
    while (line.length && strchr("\"" DELIMITERS, line.bytes[line.length - 1]))
        line.length--;
    return line;
}

/* Counts the lines above the header. Returns whether the last of them could be a code. */
static bool count_titles(Layout *layout, Place top)
{
    bool could_be_code = false;
    while (top.line < layout->start.line) {
        Span line = without_punctuation(text_trim(place_take_line(&top)));
        layout->title_lines += line.length > 0;
        could_be_code = line.length && !looks_like_title(line);
    }
    return could_be_code;
}

/* Returns how many of the header's cells are named `column`: 0 if there is no header. */
static size_t find_header(Layout *layout, const char *delimiters, const char *column)
{
    Arena arena = {0};
    Span wanted = text_trim(span_of(column));
    const char *name = arena_copy(&arena, wanted.bytes, wanted.length);
    if (text_is_utf8(wanted))
        name = text_fold(&arena, name);

    size_t matches = 0;
    for (Place place = layout->start; !matches && place.text.length && place.line <= HEAD_LINES;
         place_take_line(&place)) {
        Layout trial = {.start = place};
        matches = try_delimiters(&trial, delimiters, name);
        if (matches)
            *layout = trial;
    }
    arena_free(&arena);
    return matches;
}

bool layout_find(Layout *layout, Span text, const char *column, Problem *problem)
{
    Place top = {text, 1};
    const char declared[] = {take_declared_delimiter(&top), '\0'};
    const char *delimiters = *declared ? declared : DELIMITERS;
    const char *name = column ? column : DEFAULT_COLUMN;

    *layout = (Layout){.start = top};
    size_t matches = find_header(layout, delimiters, name);
    if (!matches && column)
        return problem_set(problem, "no column is named \"%s\" in the first %d lines", name,
                           HEAD_LINES);
    if (matches > 1)
        return problem_set(problem, "line %zu: %zu columns are named \"%s\": rename the others",
                           layout->start.line, matches, name);
    if (count_titles(layout, top) && layout->column_count == 1 && !column)
        return problem_set(problem,
                           "line %zu: \"code\" is either a header below a title, or one of the "
                           "codes: pass --column code, or add a first line \"code\"",
                           layout->start.line);
    if (layout->column_count <= 1)
        layout->delimiter = delimiter_in_use(layout->start, delimiters);
    return true;
}
