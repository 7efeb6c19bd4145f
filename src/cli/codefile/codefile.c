#include "cli/codefile/codefile.h"

#include "base/memory.h"
#include "cli/cell.h"
#include "cli/codefile/decode.h"
#include "cli/codefile/layout.h"
#include "cli/codefile/suspect.h"
#include "cli/stream.h"
#include "protocol/value.h"

#define MAX_FILE_BYTES (1024 * MIB)

/* How often something was seen, and where first. */
typedef struct {
    size_t count;
    size_t line;
    size_t code_offset; /* In CodeFile.codes. */
} Sighting;

typedef struct {
    CodeFile *file;
    Layout layout;
    Suspects suspects;
    Buffer header; /* Its cells. */
    Sighting first, last;
    Sighting mangled, unescaped, non_ascii, skipped, cut;
    size_t usual_count;    /* Of cells in a row: the header's, or else the first row's. */
    Sighting spaced;       /* Codes of several words. */
    Sighting spaced_apart; /* Those of them that stand where a title or a remark would. */
    bool after_gap;        /* The last row was empty, or there was none. */
} Reader;

static void sight(Sighting *sighting, Sighting one)
{
    if (sighting->count)
        sighting->count++;
    else
        *sighting = one;
}

static const char *code_of(const Reader *reader, Sighting sighting)
{
    return reader->file->codes.bytes + sighting.code_offset;
}

/* Picks the row's code. Where there is one column, stray delimiters around it do no harm. */
static bool pick_cell(const Layout *layout, const Row *row, const char **cell, Problem *problem)
{
    *cell = row_cell(row, layout->column_count > 1 ? layout->column : row->width - 1);
    if (layout->column_count == 0 && row->filled > 1)
        return problem_set(problem,
                           "line %zu: several columns, and none is named \"" DEFAULT_COLUMN
                           "\": name one with --column, or quote a code that has a separator in it",
                           row->line);
    size_t cell_count = layout->column_count > 1 ? row->width : row->filled;
    if (layout->column_count && cell_count > layout->column_count)
        return problem_set(problem,
                           "line %zu: %zu cells, but the header has %zu: quote a cell that has a "
                           "separator in it",
                           row->line, cell_count, layout->column_count);
    return **cell || problem_set(problem, "line %zu: the row has no code", row->line);
}

static bool check_code(Span code, size_t line, Problem *problem)
{
    const char *fault = value_check_name(code);
    if (!fault && memmem(code.bytes, code.length, "\uFFFD", strlen("\uFFFD")))
        fault = "has a letter that was lost in saving it";
    return !fault || problem_set(problem, "line %zu: the code %s", line, fault);
}

/* Undoes the two ways of keeping a spreadsheet off a value: ="007" and '-x7. */
static Span unescape(const char *cell)
{
    Span code = span_of(cell);
    if (cell[0] == '\'' && cell_is_formula(cell + 1))
        return cell_trim(span_of(cell + 1));
    if (code.length <= 3 || !text_starts_with(cell, "=\"") ||
        strchr(cell + 2, '"') != cell + code.length - 1)
        return code;
    Span inside = cell_trim((Span){cell + 2, code.length - 3});
    return inside.length ? inside : code;
}

static bool is_ascii(const char *text)
{
    while (*text && (uint8_t)*text < 0x80)
        text++;
    return !*text;
}

static void note_oddities(Reader *reader, const Row *row, Sighting here)
{
    const char *code = code_of(reader, here);
    if (suspects_match(&reader->suspects, SUSPECT_MANGLED, code))
        sight(&reader->mangled, here);
    if (!is_ascii(code))
        sight(&reader->non_ascii, here);
    if (!reader->usual_count)
        reader->usual_count = row->count;
    if (row->count > reader->usual_count && row->filled == 1 && reader->layout.delimiter != '\t')
        sight(&reader->cut, here);
    if (!strchr(code, ' '))
        return;
    sight(&reader->spaced, here);
    size_t column_count = reader->layout.column_count;
    if (row->count < column_count || (reader->after_gap && row->filled == 1))
        sight(&reader->spaced_apart, here);
}

/* A comment, a Markdown fence, or the header again where files were joined. */
static bool is_skipped(const Reader *reader, const Row *row)
{
    const Buffer *header = &reader->header;
    return text_starts_with(row_cell(row, 0), "# ") || text_starts_with(row_cell(row, 0), "```") ||
           (row->cells.length == header->length &&
            memcmp(row->cells.bytes, header->bytes, header->length) == 0);
}

static bool read_row(Reader *reader, const Row *row, Problem *problem)
{
    CodeFile *file = reader->file;
    Sighting here = {1, row->line, file->codes.length};
    if (is_skipped(reader, row)) {
        sight(&reader->skipped, here);
        return true;
    }
    const char *cell;
    if (!pick_cell(&reader->layout, row, &cell, problem))
        return false;
    Span code = unescape(cell);
    if (!check_code(code, row->line, problem))
        return false;

    buffer_add_bytes(&file->codes, code.bytes, code.length);
    buffer_add_char(&file->codes, '\0');
    file->count++;
    sight(&reader->first, here);
    reader->last = here;
    if (code.bytes != cell)
        sight(&reader->unescaped, here);
    note_oddities(reader, row, here);
    return true;
}

static bool read_rows(Reader *reader, Problem *problem)
{
    Table table;
    table_open(&table, reader->layout.start, reader->layout.delimiter);
    if (reader->layout.column_count && table_next(&table))
        buffer_add_bytes(&reader->header, table.row.cells.bytes, table.row.cells.length);
    else
        reader->after_gap = true;
    reader->usual_count = reader->layout.column_count;

    bool ok = true;
    while (ok && !table.broken && table_next(&table)) {
        ok = !table.row.filled || read_row(reader, &table.row, problem);
        reader->after_gap = !table.row.filled;
    }
    if (table.broken)
        ok = problem_set(problem, "%s", table.problem.text);
    table_close(&table);
    return ok;
}

static bool spaces_are_rare(const Reader *reader)
{
    return 2 * reader->spaced.count < reader->file->count;
}

static bool starts_with_heading(const Reader *reader)
{
    const char *first = code_of(reader, reader->first);
    return reader->layout.column_count == 0 &&
           suspects_match(&reader->suspects, SUSPECT_HEADING, first) &&
           (reader->file->count == 1 ||
            !suspects_match(&reader->suspects, SUSPECT_HEADING, cell_after(first)));
}

/* A line of prose that got into a pool would be handed to a customer. */
static bool refuse_prose(const Reader *reader, Problem *problem)
{
    if (starts_with_heading(reader))
        return problem_set(problem,
                           "line %zu: \"%s\" may be a heading or a code: name it with --column, "
                           "or add a first line \"" DEFAULT_COLUMN "\"",
                           reader->first.line, code_of(reader, reader->first));
    Sighting stray = reader->spaced_apart;
    if (!stray.count || !spaces_are_rare(reader)) {
        stray = reader->last;
        if (!suspects_match(&reader->suspects, SUSPECT_SUMMARY, code_of(reader, stray)))
            return true;
    }
    return problem_set(problem,
                       "line %zu: \"%s\" looks like a title or a remark: delete it, or if it is a "
                       "code, move it in among the others",
                       stray.line, code_of(reader, stray));
}

static void warn_of_codes(const Reader *reader, Sighting sighting, const char *what)
{
    if (!sighting.count)
        return;
    Buffer *out = &reader->file->warnings;
    buffer_format(out, "line %zu: \"%s\" %s", sighting.line, code_of(reader, sighting), what);
    if (sighting.count > 1)
        buffer_format(out, " (and %zu more)", sighting.count - 1);
    buffer_add_char(out, '\n');
}

static void write_warnings(const Reader *reader, Decoded decoded)
{
    Buffer *out = &reader->file->warnings;
    if (reader->layout.title_lines && reader->layout.column_count == 1)
        buffer_format(out, "line %zu: taken for the header, so what is above it was skipped\n",
                      reader->layout.start.line);
    if (reader->skipped.count)
        buffer_format(out, "line %zu: skipped a comment or a repeated header (%zu in all)\n",
                      reader->skipped.line, reader->skipped.count);
    warn_of_codes(reader, reader->mangled, "looks like a value that a spreadsheet has mangled");
    warn_of_codes(reader, reader->unescaped, "was read without the marks that made it text");
    warn_of_codes(reader, reader->cut, "was read without the separator beside it");
    if (spaces_are_rare(reader))
        warn_of_codes(reader, reader->spaced, "has a space in it, unlike most of the codes");
    if (decoded == DECODE_GUESSED)
        warn_of_codes(reader, reader->non_ascii, "is not UTF-8, and was read as Windows-1252");
}

bool codefile_parse(CodeFile *file, Span bytes, const char *column, Problem *problem)
{
    *file = (CodeFile){0};
    Reader reader = {.file = file};
    Buffer text = {0};
    suspects_init(&reader.suspects);

    Decoded decoded = decode_file(bytes, &text, problem);
    bool ok = decoded != DECODE_FAILED &&
              layout_find(&reader.layout, (Span){text.bytes, text.length}, column, problem) &&
              read_rows(&reader, problem) &&
              (file->count || problem_set(problem, "there are no codes in it")) &&
              refuse_prose(&reader, problem);
    if (ok)
        write_warnings(&reader, decoded);

    suspects_free(&reader.suspects);
    buffer_free(&reader.header);
    buffer_free(&text);
    return ok;
}

bool codefile_read(CodeFile *file, FILE *stream, const char *column, Problem *problem)
{
    *file = (CodeFile){0};
    Buffer bytes = {0};
    bool ok = stream_read_all(stream, MAX_FILE_BYTES, &bytes, problem) &&
              codefile_parse(file, (Span){bytes.bytes, bytes.length}, column, problem);
    buffer_free(&bytes);
    return ok;
}

void codefile_free(CodeFile *file)
{
    buffer_free(&file->codes);
    buffer_free(&file->warnings);
}
