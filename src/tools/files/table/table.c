#include "files/table/table.h"

#include <cJSON.h>

#include "base/memory.h"
#include "files/table/comment.h"
#include "producer/field_type.h"
#include "protocol/scan.h"

#define JSON_SPACE " \t\n"

/* Takes lines up to the next that is neither empty nor a comment, and returns it trimmed. No object
 * starts with # or /, so here those need no space after them. */
static Span take_json_line(Cursor *cursor)
{
    while (cursor->text.length) {
        Span line = text_trim(cursor_take_line(cursor));
        if (line.length && !strchr("#/", line.bytes[0]) && !comment_is(line, true))
            return line;
    }
    return (Span){"", 0};
}

static bool starts_object(Span line)
{
    if (line.length < 2 || line.bytes[0] != '{')
        return false;
    Span inside = text_trim((Span){line.bytes + 1, line.length - 1});
    return inside.length && inside.bytes[0] == '"';
}

/* What looks like a comment may be a table's header, like "#id", above a value like "{A1}". */
static bool is_json_lines(Span text)
{
    Span line = take_json_line(&(Cursor){text, 1});
    return line.bytes == text_trim(text).bytes ? line.bytes[0] == '{' : starts_object(line);
}

static bool has_object_near_top(Cursor cursor)
{
    while (cursor.text.length && cursor.line <= HEADER_SEARCH_LINES)
        if (starts_object(text_trim(cursor_take_line(&cursor))))
            return true;
    return false;
}

static Cell *new_column(Table *table, const char *heading)
{
    Arena *arena = &table->arena;
    Cell cell = {arena_copy_text(arena, heading), header_fold(arena, span_of(heading))};
    cell.field = columns_field_of(&table->rules, arena, cell.column);
    cell.is_dropped = !*cell.field && (*heading || !table->is_json || table->rules.ignores_others);
    cell.meaning = suspects_read_heading(table->suspects, cell.column);
    return ARENA_CLONE(arena, cell);
}

static bool is_known_heading(const char *heading, const void *context)
{
    const ColumnRules *rules = context;
    EACH (const NamedColumn, named, rules->named)
        if (strcmp(named->column, heading) == 0)
            return true;
    Arena arena = {0};
    bool is_known = is_request_field(columns_field_of(rules, &arena, heading));
    arena_free(&arena);
    return is_known;
}

static bool check_has_column(const Table *table, const NamedColumn *named, Problem *problem)
{
    size_t count = 0, line = table->header.start.line;
    EACH (const Cell, cell, table->columns)
        count += strcmp(cell->column, named->column) == 0;
    if (!count)
        return problem_set(problem, "line %zu: no column is headed \"%s\"; the nearest is \"%s\"",
                           line, named->column, header_nearest(&table->headings, named->column));
    return count == 1 || text_equals(named->field, "") ||
           problem_set(problem,
                       "line %zu: more than one column is headed \"%s\": rename the others", line,
                       named->column);
}

static bool read_header(Table *table, Problem *problem)
{
    table_rewind(table);
    Row *headings = &table->headings;
    *headings = table->rows.row;
    table->rows.row.cells = (Buffer){0};
    if (table->rows.broken)
        return problem_set(problem, "%s", table->rows.problem.text);
    if (!headings->filled)
        return problem_set(problem, "there are no rows in it");
    const char *heading = headings->cells.bytes;
    for (size_t i = 0; i < headings->count; i++, heading = cell_after(heading))
        list_append(&table->columns, &table->arena, new_column(table, heading));
    EACH (const NamedColumn, named, table->rules.named)
        if (!check_has_column(table, named, problem))
            return false;
    if ((!table->holds_codes || headings->count > 1) && header_is_below_row(&table->header))
        doubts_note(&table->doubts,
                    "line %zu: this is the header, but the line above looks like a row, and would "
                    "be skipped: move the header to the top",
                    table->header.start.line);
    return true;
}

bool table_open(Table *table, Problem *problem)
{
    Buffer *text = &table->text;
    table->doubts.are_settled = table->is_as_is;
    table->is_json = !table->holds_codes && is_json_lines((Span){buffer_text(text), text->length});
    if (!table->is_json && !text_file_expect_table(text, problem))
        return false;
    const Cursor top = {{text->bytes, text->length}, 1};
    if (!table->is_json)
        table->header = header_find(top.text, is_known_heading, &table->rules);
    bool has_header = table->header.column_count;
    /* Prose above JSON Lines is then reported as a bad line, not as a header. */
    table->is_json |= !has_header && !table->holds_codes && has_object_near_top(top);
    if (table->is_json)
        table->header = (Header){top, top};
    if (table->is_json || (table->may_be_list && !has_header)) {
        table_rewind(table);
        return true;
    }
    if (!has_header)
        header_assume(&table->header);
    return read_header(table, problem);
}

void table_rewind(Table *table)
{
    row_reader_close(&table->rows);
    row_reader_open(&table->rows, table->header.start, table->header.delimiter);
    if (table->header.column_count)
        row_reader_next(&table->rows);
    table->left_out_count = 0;
}

void table_close(Table *table)
{
    row_reader_close(&table->rows);
    buffer_free(&table->headings.cells);
    buffer_free(&table->text);
    arena_free(&table->doubts.arena);
    arena_free(&table->arena);
    arena_free(&table->row_arena);
}

static Cell *add_cell(Table *table, Record *record, const Cell *column, Span text)
{
    Cell *cell = ARENA_CLONE(&table->row_arena, *column);
    cell->text = arena_copy(&table->row_arena, text.bytes, text.length);
    list_append(&record->cells, &table->row_arena, cell);
    return cell;
}

/* Takes the value that starts at `*at`, and the one character after it. */
static cJSON *take_json(const char **at, const char *end, Span *text)
{
    const char *start = *at + strspn(*at, JSON_SPACE);
    cJSON *value = cJSON_ParseWithLengthOpts(start, (size_t)(end - start), at, false);
    if (!value)
        return NULL;
    *text = (Span){start, (size_t)(*at - start)};
    *at += strspn(*at, JSON_SPACE) + 1;
    return value;
}

static void add_member(Table *table, Record *record, const char *key, const cJSON *value, Span json)
{
    Cell *column = map_get(&table->json_keys, key);
    if (!column) {
        column = new_column(table, key);
        *map_slot(&table->json_keys, &table->arena, column->heading) = column;
    }
    Span text = cJSON_IsString(value) ? span_of(value->valuestring) : json;
    add_cell(table, record, column, text)->json =
        arena_copy(&table->row_arena, json.bytes, json.length);
}

/* Values keep their own spelling, which printing them anew could change. */
static bool read_object(Table *table, Span line, Record *record)
{
    bool is_cut = false;
    cJSON *object = line.length <= MAX_MESSAGE_BYTES ? scan_object(line, &is_cut) : NULL;
    const char *at = line.bytes + 1, *end = line.bytes + line.length;
    bool ok = object && !is_cut;
    for (int left = cJSON_GetArraySize(object); ok && left > 0; left--) {
        Span json;
        cJSON *key = take_json(&at, end, &json);
        cJSON *value = cJSON_IsString(key) ? take_json(&at, end, &json) : NULL;
        ok = value != NULL;
        if (ok && !cJSON_IsNull(value))
            add_member(table, record, key->valuestring, value, json);
        cJSON_Delete(key);
        cJSON_Delete(value);
    }
    cJSON_Delete(object);
    return ok;
}

static RecordResult next_object(Table *table, Record *record, Problem *problem)
{
    Span line = take_json_line(&table->rows.next);
    if (!line.length)
        return RECORD_END;
    record->line = table->rows.next.line - 1;
    record->start = (Cursor){line, record->line};
    if (read_object(table, line, record))
        return RECORD_READ;
    problem_set(problem, "line %zu: not one whole JSON object of up to 1 MiB", record->line);
    return RECORD_BAD;
}

/* Where there is one column, stray separators around its cell do no harm. */
static void read_cells(Table *table, const Row *row, Record *record)
{
    /* A plain list has no header, and its one column holds codes. */
    static const Cell LIST_COLUMN = {"", "", "code", .meaning = SUSPECT_COUNT};
    const List columns = table->columns;
    const char *text = row->cells.bytes;
    for (size_t i = 0; i < row->width; i++, text = cell_after(text)) {
        if (!*text)
            continue;
        const Cell *column =
            columns.count ? columns.items[columns.count > 1 ? i : 0] : &LIST_COLUMN;
        Span value = cell_unescape(text);
        add_cell(table, record, column, value)->is_marked = value.bytes != text;
    }
}

/* In 1,000 without quotes, the 000 can land in a column that was empty. */
static bool is_too_wide(const Table *table, const Row *row)
{
    size_t column_count = table->columns.count;
    if (column_count <= 1 || row->count <= column_count)
        return column_count <= 1 && row->filled > 1;
    const char *cell = row->cells.bytes;
    bool has_group = false;
    for (size_t i = 1; i < row->width; i++) {
        bool follows_digit = *cell && strchr("0123456789", cell[strlen(cell) - 1]);
        cell = cell_after(cell);
        has_group |= follows_digit && strlen(cell) == 3 && strspn(cell, "0123456789") == 3;
    }
    return row->width > column_count || (has_group && table->header.delimiter == ',');
}

/* Passes over empty rows, comments, and the header again where files were joined. */
static bool find_row(Table *table, Cursor *start)
{
    const Row *row = &table->rows.row;
    const Buffer *headings = &table->headings.cells;
    table->after_gap = false;
    for (*start = table->rows.next; row_reader_next(&table->rows); *start = table->rows.next) {
        bool is_header = row->cells.length == headings->length && headings->length &&
                         memcmp(row->cells.bytes, headings->bytes, headings->length) == 0;
        if (row->filled && !is_header && !comment_is(span_of(row->cells.bytes), row->filled == 1))
            return true;
        table->after_gap = !row->filled;
    }
    return false;
}

static RecordResult next_row(Table *table, Record *record, Problem *problem)
{
    const Row *row = &table->rows.row;
    if (table->rows.broken)
        return RECORD_END;
    if (!find_row(table, &record->start)) {
        *problem = table->rows.problem;
        return table->rows.broken ? RECORD_BROKEN : RECORD_END;
    }
    record->line = row->line;
    if (!is_too_wide(table, row)) {
        read_cells(table, row, record);
        return RECORD_READ;
    }
    if (table->columns.count)
        problem_set(problem,
                    "line %zu: %zu cells, but the header has %u: quote a cell that has a "
                    "separator in it",
                    row->line, row->count, table->columns.count);
    else
        problem_set(problem,
                    "line %zu: several columns, and none is named \"code\": name one with "
                    "--column, or quote a code that has a separator in it",
                    row->line);
    return RECORD_BAD;
}

/* A total or a remark below the rows would become a request or a code. */
static bool check_not_footer(const Table *table, const Record *record, Problem *problem)
{
    const Cell *first = record->cells.items[0];
    const RowReader *rows = &table->rows;
    bool is_short_last = rows->row.count < table->columns.count && rows->next.text.length <= 1;
    bool stands_apart = record->cells.count == 1 && table->columns.count > 1 &&
                        strchr(first->text, ' ') && (is_short_last || table->after_gap);
    return first->is_marked ||
           !(stands_apart || suspects_match(table->suspects, SUSPECT_SUMMARY, first->text)) ||
           problem_set(problem,
                       "line %zu: \"%s\" looks like a total or a remark: delete the line, or "
                       "if it is a row, write it as =\"%s\"",
                       record->line, first->text, first->text);
}

/* Only a first column, such as a data frame's index, may lack a heading. In any other, a value may
 * have been pushed along by a separator that was not quoted. */
static bool check_headings(const Table *table, const Record *record, Problem *problem)
{
    EACH (const Cell, cell, record->cells)
        if (!*cell->heading && !table->rules.ignores_others &&
            (cell_index || !*table->rows.row.cells.bytes))
            return problem_set(problem, "line %zu: \"%s\" is in a column that has no heading",
                               record->line, cell->text);
    return true;
}

static bool is_selected(Table *table, const Record *record)
{
    EACH (const NamedColumn, filter, table->rules.named) {
        if (filter->use != USE_WHERE)
            continue;
        const Cell *cell = record_cell(record, filter->column);
        const char *text = header_fold(&table->row_arena, span_of(cell ? cell->text : ""));
        bool matches = false;
        EACH (const char, value, filter->values)
            matches |= strcmp(value, text) == 0;
        if (!matches)
            return false;
    }
    return true;
}

RecordResult table_next(Table *table, Record *record, Problem *problem)
{
    for (;; table->left_out_count++) {
        arena_free(&table->row_arena);
        *record = (Record){0};
        RecordResult result = (table->is_json ? next_object : next_row)(table, record, problem);
        if (result != RECORD_READ)
            return result;
        if (is_selected(table, record))
            break;
    }
    bool ok = table->is_json ||
              (check_not_footer(table, record, problem) && check_headings(table, record, problem));
    return ok ? RECORD_READ : RECORD_BAD;
}

Record table_read_again(Table *table, Cursor start)
{
    Record record = {start.line, start};
    RowReader reader;
    row_reader_open(&reader, start, table->header.delimiter);
    if (table->is_json)
        read_object(table, start.text, &record);
    else if (row_reader_next(&reader))
        read_cells(table, &reader.row, &record);
    row_reader_close(&reader);
    return record;
}

const Cell *record_cell(const Record *record, const char *column)
{
    EACH (const Cell, cell, record->cells)
        if (strcmp(cell->column, column) == 0)
            return cell;
    return NULL;
}

const Cell *record_field(const Record *record, const char *field)
{
    EACH (const Cell, cell, record->cells)
        if (strcmp(cell->field, field) == 0)
            return cell;
    return NULL;
}

void table_doubt_name(Table *table, size_t line, const Cell *cell)
{
    if (!table->doubts.are_settled && !cell->json && !cell->is_marked &&
        suspects_match(table->suspects, SUSPECT_MANGLED, cell->text))
        doubts_note(&table->doubts,
                    "line %zu: \"%.100s\" looks like a value that a spreadsheet has mangled: "
                    "format the column as text, and fill it anew",
                    line, cell->text);
}

bool table_check_not_placeholder(const Table *table, size_t line, const Cell *cell,
                                 Problem *problem)
{
    return table->is_as_is || cell->is_marked ||
           !suspects_match(table->suspects, SUSPECT_PLACEHOLDER, cell->text) ||
           problem_set(problem,
                       "line %zu: the %s \"%s\" stands for a missing value: fill it in, or pass "
                       "--as-is if it is meant",
                       line, cell->field, cell->text);
}
