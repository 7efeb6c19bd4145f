#include "files/load/request_file.h"

#include <cJSON.h>
#include <xxhash.h>

#include "files/load/cell_value.h"
#include "files/load/stock_count.h"
#include "producer/request_words.h"
#include "protocol/json.h"
#include "rules/ops/ops.h"

#define ADVICE "rename with --map 'NAME=FIELD', or drop with --map 'NAME='"
#define ADVICE_WITH_DATA \
    "rename with --map 'NAME=FIELD', drop with --map 'NAME=', or keep with --data"

static Op op_in_json(const char *json)
{
    cJSON *name = cJSON_Parse(json);
    Op op = cJSON_IsString(name) ? op_named(name->valuestring) : OP_UNKNOWN;
    cJSON_Delete(name);
    return op;
}

/* The op of a row that names none, as JSON. */
static const char *default_op(const RequestFile *file)
{
    const Member *shared = members_find(file->shared, "op");
    return shared ? shared->json : "\"register\"";
}

static bool op_has_data(Op op)
{
    return op != OP_UNKNOWN && field_type_in_op(op, "data") != TYPE_NONE;
}

/* For a column that is no field. It names --data only where that will work. */
static const char *advice(const RequestFile *file, Op op, const Record *record)
{
    bool is_taken = record_field(record, "data") || members_find(file->shared, "data");
    return op_has_data(op) && !is_taken ? ADVICE_WITH_DATA : ADVICE;
}

static bool check_columns(RequestFile *file, Problem *problem)
{
    Table *table = &file->table;
    const size_t line = table->header.start.line;
    const Record header = {.cells = table->columns};
    const Op op = record_field(&header, "op") ? OP_UNKNOWN : op_in_json(default_op(file));
    Map seen = {0};
    Buffer unknown = {0};
    bool ok = true;
    EACH (Cell, column, header.cells) {
        if (!*column->field)
            continue;
        void **first = map_slot(&seen, &table->row_arena, column->field);
        if (ok && *first)
            ok = problem_set(problem, "line %zu: the columns \"%s\" and \"%s\" are both %s", line,
                             ((Cell *)*first)->heading, column->heading, column->field);
        *first = column;
        if (!table->rules.keeps_data && !columns_is_field(column->field))
            buffer_format(&unknown, "%s\"%s\"", unknown.length ? ", " : "", column->heading);
    }
    if (ok && unknown.length)
        ok = problem_set(problem,
                         "line %zu: these columns are no fields: %.280s; %s; --ignore-others drops "
                         "all that no flag names",
                         line, buffer_text(&unknown), advice(file, op, &header));
    buffer_free(&unknown);
    return ok;
}

bool request_file_open(RequestFile *file, Problem *problem)
{
    return table_open(&file->table, problem) && check_columns(file, problem);
}

/* A no-break space, a full-width letter, or an accent that is stored apart from its letter. Users
 * and codes are folded, which joins such an accent. */
static bool is_lookalike(int32_t character, FieldType type)
{
    return character == 0xA0 || character == 0x202F ||
           (character >= 0xFF01 && character <= 0xFF5E) ||
           (character >= 0x300 && character <= 0x36F && type != TYPE_TEXT);
}

static void doubt_name(Table *table, size_t line, FieldType type, const Cell *cell)
{
    table_doubt_name(table, line, cell);
    Span name = span_of(cell->text);
    bool found = type == TYPE_NAME && text_trim(name).length != name.length;
    int32_t character;
    for (Span rest = name; !found && rest.length; rest = (Span){rest.bytes + 1, rest.length - 1})
        found = text_decode(rest, &character) && is_lookalike(character, type);
    if (found)
        doubts_note(&table->doubts,
                    "line %zu: \"%.100s\" has an odd space, a wide letter or a loose accent, so it "
                    "differs from the name as people type it: type it anew",
                    line, cell->text);
}

/* A roster's export writes `data` as JSON, but a cell like 5 or "a" is read as text. */
static void doubt_exported_data(Table *table, const Record *record, const Cell *data)
{
    if (!strchr("{[", *data->text) && record_cell(record, "registration") &&
        record_cell(record, "created_at"))
        doubts_note(&table->doubts,
                    "line %zu: the data %.100s would become text: load the output of export --json",
                    record->line, data->text);
}

static bool read_value(Table *table, RowRequest *request, const Cell *cell, FieldType type,
                       const char **json, Problem *problem)
{
    if (!table->doubts.are_settled && (type == TYPE_NAME || type == TYPE_TEXT || type == TYPE_LIST))
        doubt_name(table, request->line, type, cell);
    if ((type == TYPE_TEXT || (type == TYPE_LIST && strcmp(cell->field, "codes") == 0)) &&
        !table_check_not_placeholder(table, request->line, cell, problem))
        request->placeholder = arena_copy_text(&table->row_arena, problem->text);
    *json = cell->json;
    if (cell->json)
        return true;
    if (strcmp(cell->field, "data") == 0)
        doubt_exported_data(table, &request->record, cell);
    const char *cause =
        cell_value_read(table->suspects, &table->row_arena, cell->field, type, cell->text, json);
    return !cause || problem_set(problem, "line %zu: %s \"%.100s\" %s", request->line,
                                 cell->heading, cell->text, cause);
}

static bool read_op(RequestFile *file, RowRequest *request, Op *op, Problem *problem)
{
    const char *json = default_op(file);
    const Cell *cell = record_field(&request->record, "op");
    if (cell && !read_value(&file->table, request, cell, TYPE_KEYWORD, &json, problem))
        return false;
    *op = op_in_json(json);
    return *op != OP_UNKNOWN ||
           problem_set(problem, "line %zu: %.100s is no op that a row can have", request->line,
                       json);
}

static bool read_label(Table *table, const Cell *cell, RowRequest *request, Problem *problem)
{
    Arena *arena = &table->row_arena;
    Cell *label = ARENA_CLONE(arena, *cell);
    request->label = label;
    if (suspects_match(table->suspects, SUSPECT_PLACEHOLDER, label->text) && !label->is_marked)
        doubts_note(&table->doubts,
                    "line %zu: the label \"%s\" stands for a missing value: fill it in",
                    request->line, label->text);
    if (!read_value(table, request, cell, TYPE_NAME, &label->json, problem))
        return false;
    members_append(&request->members, arena, "labels", arena_format(arena, "[%s]", label->json));
    return true;
}

static bool read_cells(RequestFile *file, Op op, RowRequest *request, Problem *problem)
{
    Table *table = &file->table;
    Arena *arena = &table->row_arena;
    const Record *record = &request->record;
    List *members = &request->members;
    List data = {0};
    EACH (const Cell, cell, record->cells) {
        if (op == OP_ADD_SEATS && strcmp(cell->field, SEAT_LABEL) == 0) {
            if (!read_label(table, cell, request, problem))
                return false;
            continue;
        }
        FieldType type = field_type_in_op(op, cell->field);
        bool is_kept = table->rules.keeps_data && op_has_data(op);
        if (cell->is_dropped ||
            (type == TYPE_NONE &&
             (columns_find(&table->rules, USE_SET, cell->column) ||
              (!is_kept && columns_find(&table->rules, USE_WHERE, cell->column)))))
            continue;
        if (type == TYPE_NONE && !is_kept)
            return problem_set(problem, "line %zu: \"%.100s\" is no field of %s; %s", record->line,
                               cell->heading, op_name(op), advice(file, op, record));
        const char *json;
        if (!read_value(table, request, cell, type, &json, problem))
            return false;
        if (type == TYPE_NONE)
            members_append(&data, arena, cell->heading, json);
        else
            members_append(members, arena, cell->field, json);
    }
    if (data.count && members_find(*members, "data"))
        return problem_set(problem,
                           "line %zu: the row has data of its own, so --data cannot add to it",
                           record->line);
    if (data.count)
        members_append(members, arena, "data", members_as_object(data, arena));
    return true;
}

static bool add_shared(RequestFile *file, RowRequest *request, Problem *problem)
{
    const List own = request->members;
    EACH (const Member, shared, file->shared) {
        const Member *member = members_find(own, shared->name);
        if (!member)
            list_append(&request->members, &file->table.row_arena, shared);
        else if (strcmp(member->json, shared->json) != 0)
            return problem_set(problem,
                               "line %zu: %s is %.100s here, but %.100s on the command line",
                               request->line, member->name, member->json, shared->json);
    }
    return !members_find(request->members, "reply_to") ||
           problem_set(problem, "line %zu: reply_to cannot be set, because load reads the replies",
                       request->line);
}

static bool has_nul(const char *json)
{
    for (const char *at = json; at && (at = strchr(at, '\\')); at += 2)
        if (text_starts_with(at, "\\u0000"))
            return true;
    return false;
}

/* Adds the cell that one --set builds, unless its text comes out empty. */
static bool add_built_cell(Table *table, Record *record, const Template *template, Problem *problem)
{
    Arena *arena = &table->row_arena;
    Cell built = {template->text, "", template->field, .meaning = SUSPECT_COUNT, .text = ""};
    EACH (const NamedColumn, piece, template->pieces) {
        const Cell *cell = record_cell(record, piece->column);
        built.text = arena_format(arena, "%s%s%s", built.text, piece->text, cell ? cell->text : "");
        if (!cell)
            continue;
        if (has_nul(cell->json))
            return problem_set(problem, "line %zu: \"%.100s\" has a NUL in it", record->line,
                               cell->heading);
        /* A cell that stands alone is judged later, as what its field takes. */
        if (template->pieces.count > 1 || *piece->text || *template->end) {
            table_doubt_name(table, record->line, cell);
        } else {
            built.meaning = cell->meaning;
            built.is_marked = cell->is_marked;
        }
    }
    Span text = text_trim(span_of(arena_format(arena, "%s%s", built.text, template->end)));
    built.text = arena_copy(arena, text.bytes, text.length);
    if (text.length)
        list_append(&record->cells, arena, ARENA_CLONE(arena, built));
    return true;
}

static bool add_built_cells(Table *table, Record *record, Problem *problem)
{
    bool is_empty = table->rules.ignores_others;
    EACH (const Cell, cell, record->cells)
        is_empty &= cell->is_dropped && !columns_find(&table->rules, USE_SET, cell->column);
    if (is_empty)
        return problem_set(problem, "line %zu: the columns that --map and --set name are empty",
                           record->line);
    EACH (const Template, template, table->rules.templates) {
        if (record_field(record, template->field))
            return problem_set(problem,
                               "line %zu: %s comes from both a column and --set: drop the column "
                               "with --map '%s='",
                               record->line, template->field, template->field);
        if (!add_built_cell(table, record, template, problem))
            return false;
    }
    return true;
}

RecordResult request_file_next(RequestFile *file, RowRequest *request, Problem *problem)
{
    Table *table = &file->table;
    *request = (RowRequest){.row_count = 1};
    Record *record = &request->record;
    RecordResult result = table_next(table, record, problem);
    if (result != RECORD_READ)
        return result;
    request->line = record->line;
    Op op;
    bool ok = add_built_cells(table, record, problem) && read_op(file, request, &op, problem) &&
              read_cells(file, op, request, problem) && add_shared(file, request, problem) &&
              stock_count_read(table, record, &request->members, &request->was_negative, problem);
    return ok ? RECORD_READ : RECORD_BAD;
}

/* A sum, because the members of JSON Lines come in any order. */
uint64_t row_hash_without(const RowRequest *row, const char *field)
{
    uint64_t sum = 0;
    EACH (const Member, member, row->members)
        if (strcmp(member->name, field) != 0 && strcmp(member->name, "id") != 0)
            sum += XXH3_64bits_withSeed(member->json, strlen(member->json),
                                        XXH3_64bits(member->name, strlen(member->name)));
    return sum;
}

void request_file_write(Buffer *message, const RowRequest *request, const char *id,
                        const char *reply_key)
{
    buffer_add_char(message, '{');
    json_text(message, "id", members_find(request->members, "id") ? NULL : id);
    json_text(message, "reply_to", reply_key);
    members_add(message, request->members);
    buffer_add_char(message, '}');
}

const char *request_file_parse(const RequestFile *file, const RowRequest *request, const char *id,
                               Parsed *parsed, Arena *arena)
{
    Buffer written = {0};
    request_file_write(&written, request, id, file->client->reply_key);
    Span message = {arena_copy(arena, written.bytes, written.length), written.length};
    buffer_free(&written);
    request_parse(parsed, arena, message, producer_reply_key(&file->client->producer, arena, ""));
    return message.bytes;
}
