#include "files/codefile.h"

#include <ctype.h>

#include "base/memory.h"
#include "files/table/body.h"
#include "files/table/doubtful_cells.h"
#include "protocol/value.h"

#define DEFAULT_COLUMN "code"
#define NO_COLUMN SIZE_MAX

const char *const SPENT_STATUSES[] = {"held", "issued", "redeemed", "void", "expired"};

typedef struct {
    CodeFile *file;
    Header header;
    Body body;
    const Suspects *suspects;
    size_t code_column, status_column;
    bool has_other_status; /* A status that `export` never writes, which is ignored. */
    bool has_title;
    size_t usual_count; /* Of cells in a row: the header's, or else the first row's. */
    size_t first_line, last_line, last_offset;
    CellDoubts doubts;
    Doubt cut;          /* Codes that stand beside a stray separator. */
    Doubt marked;       /* Codes that start as a comment does. */
    Doubt spaced;       /* Codes of several words. */
    Doubt spaced_apart; /* Those of them that stand where a title or a remark would. */
    Arena arena;
} Reader;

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
    const char *punctuation = "\",;\t";
    while (line.length && strchr(punctuation, line.bytes[0]))
        line = (Span){line.bytes + 1, line.length - 1};
    while (line.length && strchr(punctuation, line.bytes[line.length - 1]))
        line.length--;
    return line;
}

/* Returns whether the last line above the header could be a code. */
static bool read_titles(Reader *reader)
{
    bool could_be_code = false;
    for (Cursor cursor = reader->header.top; cursor.line < reader->header.start.line;) {
        Span line = without_punctuation(text_trim(cursor_take_line(&cursor)));
        reader->has_title |= line.length > 0;
        could_be_code = line.length && !looks_like_title(line);
    }
    return could_be_code;
}

static bool is_heading(const char *heading, const void *wanted)
{
    return strcmp(heading, wanted) == 0;
}

static size_t find_column(Reader *reader, const char *wanted)
{
    const char *cell = reader->body.headings.cells.bytes;
    for (size_t i = 0; i < reader->body.headings.count; i++, cell = cell_after(cell))
        if (is_heading(header_fold(&reader->arena, span_of(cell)), wanted))
            return i;
    return NO_COLUMN;
}

static bool read_header(Reader *reader, Span text, const char *column, Problem *problem)
{
    const char *name = column ? column : DEFAULT_COLUMN;
    const char *folded = header_fold(&reader->arena, span_of(name));
    const Header *header = &reader->header;
    reader->header = header_find(text, is_heading, folded);
    body_open(&reader->body, header);
    reader->usual_count = header->column_count;
    reader->code_column = find_column(reader, folded);
    reader->status_column =
        is_heading(folded, "status") ? NO_COLUMN : find_column(reader, "status");

    if (!header->known_count && column)
        return problem_set(problem, "no column is named \"%s\" in the first %d lines", name,
                           HEADER_SEARCH_LINES);
    if (header->known_count > 1)
        return problem_set(problem, "line %zu: %zu columns are named \"%s\": rename the others",
                           header->start.line, header->known_count, name);
    if (read_titles(reader) && header->column_count == 1 && !column)
        return problem_set(problem,
                           "line %zu: \"code\" is either a header below a title, or one of the "
                           "codes: pass --column code, or add a first line \"code\"",
                           header->start.line);
    return true;
}

/* Picks the row's code. Where there is one column, stray delimiters around it do no harm. */
static bool pick_cell(const Reader *reader, const Row *row, const char **cell, Problem *problem)
{
    size_t column_count = reader->header.column_count;
    *cell = row_cell(row, column_count > 1 ? reader->code_column : row->width - 1);
    if (column_count == 0 && row->filled > 1)
        return problem_set(problem,
                           "line %zu: several columns, and none is named \"" DEFAULT_COLUMN
                           "\": name one with --column, or quote a code that has a separator in it",
                           row->line);
    size_t cell_count = column_count > 1 ? row->width : row->filled;
    if (column_count && cell_count > column_count)
        return body_refuse_width(&reader->body, cell_count, problem);
    return **cell || problem_set(problem, "line %zu: the row has no code", row->line);
}

static bool check_code(Span code, size_t line, Problem *problem)
{
    const char *fault = value_check_name(code);
    if (!fault && cell_has_lost_letter(code))
        fault = "has a letter that was lost in saving it";
    return !fault || problem_set(problem, "line %zu: the code %s", line, fault);
}

/* Returns whether the row's status says that its code is spent. */
static bool count_if_spent(Reader *reader, const Row *row)
{
    const char *status = row_cell(row, reader->status_column);
    for (size_t i = 0; i < SPENT_STATUS_COUNT; i++) {
        if (strcasecmp(status, SPENT_STATUSES[i]) == 0) {
            reader->file->spent_counts[i]++;
            return true;
        }
    }
    reader->has_other_status |= *status && strcasecmp(status, "free") != 0;
    return false;
}

static void note_doubts(Reader *reader, const Row *row, Span code)
{
    if (suspects_match(reader->suspects, SUSPECT_MANGLED, code.bytes))
        doubt_note(&reader->doubts.mangled, row->line, code);
    else if (code.bytes[0] == '#' && isalpha((uint8_t)code.bytes[1]))
        doubt_note(&reader->marked, row->line, code);
    if (!reader->usual_count)
        reader->usual_count = row->count;
    if (row->count > reader->usual_count && row->filled == 1 && reader->header.delimiter != '\t')
        doubt_note(&reader->cut, row->line, code);
    if (!strchr(code.bytes, ' '))
        return;
    doubt_note(&reader->spaced, row->line, code);
    if (row->count < reader->header.column_count || (reader->body.after_gap && row->filled == 1))
        doubt_note(&reader->spaced_apart, row->line, code);
}

static bool read_row(Reader *reader, const Row *row, Problem *problem)
{
    const char *cell;
    if (!pick_cell(reader, row, &cell, problem))
        return false;
    if (count_if_spent(reader, row))
        return true;
    Span code = doubts_read_cell(&reader->doubts, row->line, cell);
    if (!check_code(code, row->line, problem))
        return false;

    CodeFile *file = reader->file;
    if (!file->count++)
        reader->first_line = row->line;
    reader->last_line = row->line;
    reader->last_offset = file->codes.length;
    buffer_add_bytes(&file->codes, code.bytes, code.length);
    buffer_add_char(&file->codes, '\0');
    note_doubts(reader, row, span_of(file->codes.bytes + reader->last_offset));
    return true;
}

static bool read_rows(Reader *reader, Problem *problem)
{
    for (const Row *row; (row = body_next(&reader->body));)
        if (!read_row(reader, row, problem))
            return false;
    return body_check(&reader->body, problem) &&
           (reader->file->count || codefile_spent_count(reader->file) ||
            problem_set(problem, "there are no codes in it"));
}

static bool is_rare(const Reader *reader, const Doubt *doubt)
{
    return 2 * doubt->count < reader->file->count;
}

static bool refuse_remark(size_t line, const char *code, Problem *problem)
{
    return problem_set(problem,
                       "line %zu: \"%s\" looks like a title or a remark: delete it, or if it is a "
                       "code, move it in among the others",
                       line, code);
}

/* A line of prose that got into a pool would be handed to a customer. */
static bool check_for_prose(const Reader *reader, Problem *problem)
{
    const Suspects *suspects = reader->suspects;
    const char *first = reader->file->codes.bytes;
    if (!first)
        return true;
    if (!reader->header.column_count && suspects_match(suspects, SUSPECT_HEADING, first) &&
        (reader->file->count == 1 || !suspects_match(suspects, SUSPECT_HEADING, cell_after(first))))
        return problem_set(problem,
                           "line %zu: \"%s\" may be a heading or a code: name it with --column, "
                           "or add a first line \"" DEFAULT_COLUMN "\"",
                           reader->first_line, first);
    if (reader->spaced_apart.count && is_rare(reader, &reader->spaced))
        return refuse_remark(reader->spaced_apart.line, reader->spaced_apart.cell, problem);
    const char *last = first + reader->last_offset;
    return !suspects_match(suspects, SUSPECT_SUMMARY, last) ||
           refuse_remark(reader->last_line, last, problem);
}

/* An ignored column, like "Active", may say that a code is not to be used. */
static void name_ignored_columns(const Reader *reader, Buffer *out)
{
    size_t count = 0;
    const char *cell = reader->body.headings.cells.bytes;
    for (size_t i = 0; i < reader->body.headings.count; i++, cell = cell_after(cell)) {
        bool is_status = i == reader->status_column && !reader->has_other_status;
        if (!*cell || i == reader->code_column || is_status)
            continue;
        buffer_add(out, count++ ? ", \"" : "these columns were ignored: \"");
        text_add_printable(out, span_of(cell));
        buffer_add_char(out, '"');
    }
    if (count)
        buffer_add_char(out, '\n');
}

static void write_warnings(const Reader *reader)
{
    Buffer *out = &reader->file->warnings;
    if (reader->has_title && reader->header.column_count == 1)
        buffer_format(out, "line %zu: taken for the header, so what is above it was skipped\n",
                      reader->header.start.line);
    body_add_warning(&reader->body, out);
    doubts_add_warnings(&reader->doubts, out);
    doubt_add_warning(&reader->cut, "was read without the separator beside it", out);
    if (is_rare(reader, &reader->marked))
        doubt_add_warning(&reader->marked, "is added as a code: a comment has a space after #",
                          out);
    if (is_rare(reader, &reader->spaced))
        doubt_add_warning(&reader->spaced, "has a space in it, unlike most of the codes", out);
    name_ignored_columns(reader, out);
}

bool codefile_parse(CodeFile *file, Buffer *source, const char *column, const Suspects *suspects,
                    Problem *problem)
{
    *file = (CodeFile){0};
    if (!text_file_expect_table(source, problem))
        return false;
    Reader reader = {.file = file, .suspects = suspects};
    bool ok = read_header(&reader, (Span){source->bytes, source->length}, column, problem) &&
              read_rows(&reader, problem) && check_for_prose(&reader, problem);
    if (ok)
        write_warnings(&reader);
    body_close(&reader.body);
    arena_free(&reader.arena);
    return ok;
}

size_t codefile_spent_count(const CodeFile *file)
{
    size_t count = 0;
    for (size_t i = 0; i < SPENT_STATUS_COUNT; i++)
        count += file->spent_counts[i];
    return count;
}

void codefile_free(CodeFile *file)
{
    buffer_free(&file->codes);
    buffer_free(&file->warnings);
}
