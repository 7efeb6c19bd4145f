#include "files/codefile.h"

#include <ctype.h>

#include "base/memory.h"
#include "files/table/statuses.h"
#include "protocol/value.h"

static const char *const SPENT_STATUSES[] = {"held", "issued", "redeemed", "void", "expired"};

/* Codes with a trait that is doubtful if most codes lack it. */
typedef struct {
    size_t count;
    size_t line, offset; /* Of the first. The offset is in the file's `codes`. */
} OddCodes;

typedef struct {
    CodeFile *file;
    Statuses statuses;
    size_t spent_counts[COUNT_OF(SPENT_STATUSES)];
    bool has_foreign_status; /* One that `export` never writes. */
    size_t usual_count;      /* Of cells in a row: the header's, or else the first row's. */
    OddCodes all, commented, spaced;
} Reader;

static bool open_table(Table *table, const char *column, List filters, Problem *problem)
{
    ColumnRules *rules = &table->rules;
    table->holds_codes = rules->ignores_others = true;
    table->may_be_list = !column && !filters.count;
    columns_add(rules, &table->arena, USE_MAP, column ? column : "code")->field = "code";
    if (!columns_add_flags(rules, &table->arena, USE_WHERE, filters, problem) ||
        !table_open(table, problem))
        return false;
    return column || table->columns.count != 1 || !header_is_below_row(&table->header) ||
           problem_set(problem,
                       "line %zu: \"code\" is either a header below a title, or one of the codes: "
                       "pass --column code, or add a first line \"code\"",
                       table->header.start.line);
}

/* Returns whether the row's status says that its code is spent. */
static bool count_if_spent(Reader *reader, const Record *record)
{
    Table *table = &reader->file->table;
    const Cell *cell = record_cell(record, "status");
    if (!cell || !cell->is_dropped || columns_find(&table->rules, USE_WHERE, "status"))
        return false;
    for (size_t i = 0; i < COUNT_OF(SPENT_STATUSES); i++)
        if (strcasecmp(cell->text, SPENT_STATUSES[i]) == 0)
            return ++reader->spent_counts[i];
    reader->has_foreign_status |= strcasecmp(cell->text, "free") != 0;
    return false;
}

static void count_odd(OddCodes *odd, size_t line, const CodeFile *file)
{
    if (!odd->count++)
        *odd = (OddCodes){1, line, file->codes.length};
}

static void note_doubts(Reader *reader, size_t line, const Cell *code)
{
    Table *table = &reader->file->table;
    table_doubt_name(table, line, code);
    count_odd(&reader->all, line, reader->file);
    if (code->text[0] == '#' && isalpha((uint8_t)code->text[1]) && !code->is_marked)
        count_odd(&reader->commented, line, reader->file);
    if (strchr(code->text, ' ') && !code->is_marked)
        count_odd(&reader->spaced, line, reader->file);
    const Row *row = &table->rows.row;
    if (!reader->usual_count)
        reader->usual_count = table->columns.count ? table->columns.count : row->count;
    if (row->count > reader->usual_count && row->filled == 1 && table->header.delimiter != '\t')
        doubts_note(&table->doubts,
                    "line %zu: \"%s\" has a separator beside it, which would be dropped: delete "
                    "that, or quote both if it is a part of the code",
                    line, code->text);
}

static bool read_code(Reader *reader, const Record *record, Problem *problem)
{
    CodeFile *file = reader->file;
    const Cell *code = record_field(record, "code");
    if (!code)
        return problem_set(problem, "line %zu: the row has no code", record->line);
    statuses_count(&reader->statuses, &file->table, record, true);
    if (count_if_spent(reader, record))
        return true;
    const char *fault = value_check_name(span_of(code->text));
    if (!fault && cell_has_lost_letter(span_of(code->text)))
        fault = "has a letter that was lost in saving it";
    if (fault)
        return problem_set(problem, "line %zu: the code %s", record->line, fault);
    note_doubts(reader, record->line, code);
    buffer_add_bytes(&file->codes, code->text, strlen(code->text) + 1);
    file->count++;
    return table_check_not_placeholder(&file->table, record->line, code, problem);
}

/* A line of prose that got into a pool would be handed to a customer. */
static bool check_for_prose(const Reader *reader, Problem *problem)
{
    CodeFile *file = reader->file;
    Table *table = &file->table;
    const char *first = file->codes.bytes;
    const OddCodes *commented = &reader->commented, *spaced = &reader->spaced;
    if (commented->count && 2 * commented->count < file->count)
        doubts_note(&table->doubts,
                    "line %zu: \"%s\" would be a code: if it is a comment, put a space after #",
                    commented->line, first + commented->offset);
    if (spaced->count && 2 * spaced->count < file->count)
        doubts_note(&table->doubts,
                    "line %zu: \"%s\" looks like a title or a remark, since most codes have no "
                    "space in them: delete it",
                    spaced->line, first + spaced->offset);
    return table->columns.count || !suspects_match(table->suspects, SUSPECT_HEADING, first) ||
           (file->count > 1 &&
            suspects_match(table->suspects, SUSPECT_HEADING, cell_after(first))) ||
           problem_set(problem,
                       "line %zu: \"%s\" may be a heading or a code: name it with --column, or add "
                       "a first line \"code\"",
                       reader->all.line, first);
}

bool codefile_parse(CodeFile *file, const char *column, List filters, Problem *problem)
{
    Table *table = &file->table;
    Reader reader = {file};
    if (!open_table(table, column, filters, problem))
        return false;
    Record record;
    for (RecordResult result; (result = table_next(table, &record, problem)) != RECORD_END;)
        if (result != RECORD_READ || !read_code(&reader, &record, problem))
            return false;
    for (size_t i = 0; i < COUNT_OF(SPENT_STATUSES); i++)
        row_counts_add(&file->spent, &table->arena, SPENT_STATUSES[i], reader.spent_counts[i]);
    statuses_doubt(&reader.statuses, table, reader.has_foreign_status ? NULL : "status");
    if (file->count)
        return check_for_prose(&reader, problem);
    return file->spent.total || problem_set(problem, "there are no codes in it%s",
                                            table->left_out_count ? " that --where picks" : "");
}

void codefile_free(CodeFile *file)
{
    table_close(&file->table);
    buffer_free(&file->codes);
}
