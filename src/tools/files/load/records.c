#include "files/load/records.h"

#include <cJSON.h>

#include "base/memory.h"
#include "files/table/comment.h"
#include "producer/field_type.h"
#include "protocol/scan.h"

#define JSON_SPACE " \t\n"

static Span text_of(const Buffer *file)
{
    return (Span){file->bytes, file->length};
}

/* No object starts with these marks, so here they need no space after them. */
static bool is_json_comment(Span line)
{
    return line.bytes[0] == '#' || line.bytes[0] == '/' || comment_is(line, true);
}

/* Takes lines up to the next that is neither empty nor a comment. Returns it trimmed, or an empty
 * one at the end. */
static Span take_json_line(Cursor *cursor, Doubt *comments)
{
    while (cursor->text.length) {
        Span line = text_trim(cursor_take_line(cursor));
        if (line.length && !is_json_comment(line))
            return line;
        if (line.length)
            doubt_note(comments, cursor->line - 1, line);
    }
    return (Span){0};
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
    Doubt comments = {0};
    Span line = take_json_line(&(Cursor){text, 1}, &comments);
    return comments.count ? starts_object(line) : line.length && line.bytes[0] == '{';
}

static bool has_object_near_top(Span text)
{
    for (Cursor cursor = {text, 1}; cursor.text.length && cursor.line <= HEADER_SEARCH_LINES;)
        if (starts_object(text_trim(cursor_take_line(&cursor))))
            return true;
    return false;
}

bool records_prepare(Buffer *file, Problem *problem)
{
    return is_json_lines(text_of(file)) || text_file_expect_table(file, problem);
}

static RecordCell column_of(const RecordReader *reader, Arena *arena, const char *heading)
{
    const char *column = header_fold(arena, span_of(heading));
    return (RecordCell){heading, column, columns_field_of(reader->rules, arena, column),
                        .is_json = reader->is_json,
                        .is_source = columns_is_in_template(reader->rules, column)};
}

static void add_cell(Record *record, Arena *arena, RecordCell cell, bool is_dropped)
{
    const RecordCell *copy = ARENA_CLONE(arena, cell);
    list_append(is_dropped ? &record->dropped : &record->cells, arena, copy);
    if (cell.is_source)
        list_append(&record->sources, arena, copy);
}

static bool is_known_heading(const char *heading, const void *context)
{
    const ColumnRules *rules = context;
    Arena arena = {0};
    bool is_known = columns_is_renamed(rules, heading) || columns_is_in_template(rules, heading) ||
                    is_request_field(columns_field_of(rules, &arena, heading));
    arena_free(&arena);
    return is_known;
}

/* A template's column must be the only one with its heading. */
static bool check_has_column(const RecordReader *reader, const char *column, bool is_source,
                             Problem *problem)
{
    size_t count = 0;
    EACH (const RecordCell, cell, reader->columns)
        count += strcmp(cell->column, column) == 0;
    return count == 1 || (count && !is_source) ||
           problem_set(problem, "line %zu: %s names \"%s\", but %s column has that heading",
                       reader->header.start.line, is_source ? "--set" : "--map", column,
                       count ? "more than one" : "no");
}

static bool check_named_columns(const RecordReader *reader, Problem *problem)
{
    EACH (const Rename, rename, reader->rules->renames)
        if (!check_has_column(reader, rename->column, false, problem))
            return false;
    EACH (const Template, template, reader->rules->templates)
        EACH (const TemplatePiece, piece, template->pieces)
            if (piece->column && !check_has_column(reader, piece->column, true, problem))
                return false;
    return true;
}

static bool open_table(RecordReader *reader, Problem *problem)
{
    if (!reader->header.column_count)
        header_assume(&reader->header);
    body_open(&reader->body, &reader->header);
    const char *heading = reader->body.headings.cells.bytes;
    for (size_t i = 0; i < reader->body.headings.count; i++, heading = cell_after(heading)) {
        RecordCell column = column_of(reader, &reader->arena, heading);
        list_append(&reader->columns, &reader->arena, ARENA_CLONE(&reader->arena, column));
    }
    return body_check(&reader->body, problem) && check_named_columns(reader, problem);
}

bool records_open(RecordReader *reader, const Buffer *file, const Header *known_header,
                  const ColumnRules *rules, const Suspects *suspects, Problem *problem)
{
    Span text = text_of(file);
    *reader = (RecordReader){file, rules, suspects, is_json_lines(text), {text, 1}};
    if (reader->is_json)
        return true;
    reader->header = known_header ? *known_header : header_find(text, is_known_heading, rules);
    /* Take it for JSON Lines, so that prose at its top is reported as a bad line, and not as a
     * header with unknown columns. */
    reader->is_json = !reader->header.column_count && has_object_near_top(text);
    return reader->is_json || open_table(reader, problem);
}

void records_close(RecordReader *reader)
{
    if (!reader->is_json)
        body_close(&reader->body);
    arena_free(&reader->arena);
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

/* Values keep their own text, which printing them anew could change. */
static bool read_members(const RecordReader *reader, Span object, int count, Record *record,
                         Arena *arena)
{
    const char *end = object.bytes + object.length;
    const char *at = object.bytes + 1;
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        Span text;
        cJSON *key = take_json(&at, end, &text);
        cJSON *value = cJSON_IsString(key) ? take_json(&at, end, &text) : NULL;
        ok = value != NULL;
        if (ok && !cJSON_IsNull(value)) {
            RecordCell cell = column_of(reader, arena, arena_copy_text(arena, key->valuestring));
            cell.value = arena_copy(arena, text.bytes, text.length);
            add_cell(record, arena, cell,
                     !*cell.field && (*cell.heading || reader->rules->ignores_others));
        }
        cJSON_Delete(key);
        cJSON_Delete(value);
    }
    return ok;
}

static RecordResult next_object(RecordReader *reader, Record *record, Arena *arena,
                                Problem *problem)
{
    Span line = take_json_line(&reader->next_line, &reader->json_comments);
    record->line = reader->next_line.line - 1;
    if (!line.length)
        return RECORD_END;
    bool is_cut = false;
    cJSON *object = line.length <= MAX_MESSAGE_BYTES ? scan_object(line, &is_cut) : NULL;
    bool ok =
        object && !is_cut && read_members(reader, line, cJSON_GetArraySize(object), record, arena);
    cJSON_Delete(object);
    if (ok)
        return RECORD_READ;
    problem_set(problem, "line %zu: not one whole JSON object of up to 1 MiB", record->line);
    return RECORD_BAD;
}

/* A total or a remark below the rows would become a request. */
static bool check_not_footer(const RecordReader *reader, const Row *row, Problem *problem)
{
    const char *first = row->cells.bytes;
    while (!*first)
        first = cell_after(first);
    size_t column_count = reader->columns.count;
    bool is_short_last = row->count < column_count && reader->body.rows.next.text.length <= 1;
    bool stands_apart = row->filled == 1 && column_count > 1 && strchr(first, ' ') &&
                        *first != '=' && (is_short_last || reader->body.after_gap);
    return !(stands_apart || suspects_match(reader->suspects, SUSPECT_SUMMARY, first)) ||
           problem_set(problem,
                       "line %zu: \"%s\" looks like a total or a remark: delete the line, or "
                       "if it is a row, write it as =\"%s\"",
                       row->line, first, first);
}

/* Only a first column, such as a data frame's index, may lack a heading. In any other, a value may
 * have been pushed along by a separator that was not quoted. */
static bool read_cells(RecordReader *reader, const Row *row, Record *record, Arena *arena,
                       Problem *problem)
{
    const char *cell = row->cells.bytes;
    for (size_t i = 0; i < row->width; i++, cell = cell_after(cell)) {
        RecordCell read = *(const RecordCell *)reader->columns.items[i];
        if (*cell && !*read.heading && i > 0 && !reader->rules->ignores_others)
            return problem_set(problem, "line %zu: \"%s\" is in a column that has no heading",
                               row->line, cell);
        if (!*cell)
            continue;
        Span value = *read.field || read.is_source
                         ? doubts_read_cell(&reader->doubts, row->line, cell)
                         : span_of(cell);
        read.value = arena_copy(arena, value.bytes, value.length);
        add_cell(record, arena, read, !*read.field);
    }
    return true;
}

/* In 1,000 without quotes, the 000 can land in a column that was empty. */
static bool is_too_wide(const RecordReader *reader, const Row *row)
{
    if (row->count <= reader->columns.count)
        return false;
    const char *cell = row->cells.bytes;
    bool has_group = false;
    for (size_t i = 1; i < row->width; i++) {
        bool follows_digit = *cell && strchr("0123456789", cell[strlen(cell) - 1]);
        cell = cell_after(cell);
        has_group |= follows_digit && strlen(cell) == 3 && strspn(cell, "0123456789") == 3;
    }
    return row->width > reader->columns.count || (has_group && reader->header.delimiter == ',');
}

static RecordResult next_row(RecordReader *reader, Record *record, Arena *arena, Problem *problem)
{
    const Row *row = body_next(&reader->body);
    if (!row) {
        reader->has_ended = true;
        return body_check(&reader->body, problem) ? RECORD_END : RECORD_BROKEN;
    }
    record->line = row->line;
    bool ok =
        (!is_too_wide(reader, row) || body_refuse_width(&reader->body, row->count, problem)) &&
        check_not_footer(reader, row, problem) && read_cells(reader, row, record, arena, problem);
    return ok ? RECORD_READ : RECORD_BAD;
}

RecordResult records_next(RecordReader *reader, Record *record, Arena *arena, Problem *problem)
{
    *record = (Record){0};
    if (reader->has_ended)
        return RECORD_END;
    return (reader->is_json ? next_object : next_row)(reader, record, arena, problem);
}

void records_add_warnings(const RecordReader *reader, Buffer *warnings)
{
    const Header *header = &reader->header;
    if (header->start.line > header->top.line && !reader->is_json)
        buffer_format(warnings, "line %zu: taken for the header, so what is above it was skipped\n",
                      header->start.line);
    body_add_warning(&reader->body, warnings);
    doubt_add_warning(&reader->json_comments, "was skipped as a comment", warnings);
    doubts_add_warnings(&reader->doubts, warnings);
}
