#include "files/load/request_file.h"

#include <cJSON.h>
#include <xxhash.h>

#include "base/map.h"
#include "files/load/cell_value.h"
#include "producer/request_words.h"
#include "protocol/json.h"
#include "rules/ops/ops.h"

#define ADVICE "rename with --map 'NAME=FIELD', or drop with --map 'NAME='"
#define ADVICE_WITH_DATA \
    "rename with --map 'NAME=FIELD', drop with --map 'NAME=', or keep with --data"

static bool has_field(List cells, const char *field)
{
    EACH (const RecordCell, cell, cells)
        if (strcmp(cell->field, field) == 0)
            return true;
    return false;
}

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
    const Member *shared = members_find(file->rules->shared, "op");
    return shared ? shared->json : "\"register\"";
}

static bool op_has_data(Op op)
{
    return op != OP_UNKNOWN && field_type_in_op(op, "data") != TYPE_NONE;
}

/* For a column that is no field. It names --data only where that will work. */
static const char *advice(const RequestFile *file, Op op, List cells)
{
    bool is_taken = has_field(cells, "data") || members_find(file->rules->shared, "data");
    return op_has_data(op) && !is_taken ? ADVICE_WITH_DATA : ADVICE;
}

static bool check_columns(RequestFile *file, Problem *problem)
{
    const size_t line = file->reader.header.start.line;
    const List columns = file->reader.columns;
    const Op op = has_field(columns, "op") ? OP_UNKNOWN : op_in_json(default_op(file));
    Map seen = {0};
    Buffer unknown = {0};
    bool ok = true;
    EACH (RecordCell, column, columns) {
        if (!*column->field)
            continue;
        void **first = map_slot(&seen, &file->row_arena, column->field);
        if (ok && *first)
            ok = problem_set(problem, "line %zu: the columns \"%s\" and \"%s\" are both %s", line,
                             ((RecordCell *)*first)->heading, column->heading, column->field);
        *first = column;
        if (!file->rules->keeps_data && !columns_is_field(column->field))
            buffer_format(&unknown, "%s\"%s\"", unknown.length ? ", " : "", column->heading);
    }
    if (ok && unknown.length)
        ok = problem_set(problem,
                         "line %zu: these columns are no fields: %.280s; %s; --ignore-others drops "
                         "all that no flag names",
                         line, buffer_text(&unknown), advice(file, op, columns));
    buffer_free(&unknown);
    return ok;
}

bool request_file_open(RequestFile *file, const Buffer *text, const Header *known_header,
                       const RowRules *rules, Problem *problem)
{
    *file = (RequestFile){rules};
    return records_open(&file->reader, text, known_header, &rules->columns, rules->suspects,
                        problem) &&
           check_columns(file, problem);
}

void request_file_close(RequestFile *file)
{
    records_close(&file->reader);
    unshipped_free(&file->unshipped);
    arena_free(&file->row_arena);
}

/* A no-break space, a full-width letter, or an accent that is stored apart from its letter. Users
 * and codes are folded, which joins such an accent. */
static bool is_lookalike(int32_t character, FieldType type)
{
    return character == 0xA0 || character == 0x202F ||
           (character >= 0xFF01 && character <= 0xFF5E) ||
           (character >= 0x300 && character <= 0x36F && type != TYPE_TEXT);
}

static void note_lookalike(RequestFile *file, size_t line, FieldType type, const char *text)
{
    Span name = span_of(text);
    bool found = type == TYPE_NAME && text_trim(name).length != name.length;
    int32_t character;
    for (Span rest = name; !found && rest.length; rest = (Span){rest.bytes + 1, rest.length - 1})
        found = text_decode(rest, &character) && is_lookalike(character, type);
    if (found)
        doubt_note(&file->lookalikes, line, name);
}

static void note_doubts(RequestFile *file, size_t line, FieldType type, const RecordCell *cell)
{
    const char *value = cell->value;
    if (cell->is_json) {
        cJSON *json = cJSON_Parse(value);
        if (cJSON_IsString(json))
            note_lookalike(file, line, type, json->valuestring);
        cJSON_Delete(json);
        return;
    }
    if (suspects_match(file->rules->suspects, SUSPECT_MANGLED, value))
        doubt_note(&file->reader.doubts.mangled, line, span_of(value));
    note_lookalike(file, line, type, value);
}

static bool read_value(RequestFile *file, size_t line, const RecordCell *cell, FieldType type,
                       const char **json, Problem *problem)
{
    if (type == TYPE_NAME || type == TYPE_TEXT || type == TYPE_LIST)
        note_doubts(file, line, type, cell);
    *json = cell->value;
    if (cell->is_json)
        return true;
    const char *cause = cell_value_read(file->rules->suspects, &file->row_arena, cell->field, type,
                                        cell->value, json);
    return !cause || problem_set(problem, "line %zu: %s \"%.100s\" %s", line, cell->heading,
                                 cell->value, cause);
}

static bool read_op(RequestFile *file, const Record *record, Op *op, Problem *problem)
{
    const char *json = default_op(file);
    EACH (const RecordCell, cell, record->cells)
        if (strcmp(cell->field, "op") == 0 &&
            !read_value(file, record->line, cell, TYPE_KEYWORD, &json, problem))
            return false;
    *op = op_in_json(json);
    return *op != OP_UNKNOWN ||
           problem_set(problem, "line %zu: %.100s is no op that a row can have", record->line,
                       json);
}

static const char *as_object(Arena *arena, List members)
{
    Buffer object = {0};
    buffer_add_char(&object, '{');
    members_add(&object, members);
    buffer_add_char(&object, '}');
    const char *json = arena_copy(arena, object.bytes, object.length);
    buffer_free(&object);
    return json;
}

static bool read_label(RequestFile *file, const RecordCell *cell, RowRequest *request,
                       Problem *problem)
{
    if (!read_value(file, request->line, cell, TYPE_NAME, &request->label, problem))
        return false;
    members_append(&request->members, &file->row_arena, "labels",
                   arena_format(&file->row_arena, "[%s]", request->label));
    return true;
}

static bool read_cells(RequestFile *file, const Record *record, Op op, RowRequest *request,
                       Problem *problem)
{
    Arena *arena = &file->row_arena;
    List *members = &request->members;
    List data = {0};
    EACH (const RecordCell, cell, record->cells) {
        if (op == OP_ADD_SEATS && strcmp(cell->field, SEAT_LABEL) == 0) {
            if (!read_label(file, cell, request, problem))
                return false;
            continue;
        }
        FieldType type = field_type_in_op(op, cell->field);
        const char *json;
        if (type == TYPE_NONE && cell->is_source)
            continue;
        if (type == TYPE_NONE && !(file->rules->keeps_data && op_has_data(op)))
            return problem_set(problem, "line %zu: \"%.100s\" is no field of %s; %s", record->line,
                               cell->heading, op_name(op), advice(file, op, record->cells));
        if (!read_value(file, record->line, cell, type, &json, problem))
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
        members_append(members, arena, "data", as_object(arena, data));
    return true;
}

static bool add_shared(RequestFile *file, RowRequest *request, Problem *problem)
{
    const List own = request->members;
    EACH (const Member, shared, file->rules->shared) {
        const Member *member = members_find(own, shared->name);
        if (!member)
            list_append(&request->members, &file->row_arena, shared);
        else if (strcmp(member->json, shared->json) != 0)
            return problem_set(problem,
                               "line %zu: %s is %.100s here, but %.100s on the command line",
                               request->line, member->name, member->json, shared->json);
    }
    return !members_find(request->members, "reply_to") ||
           problem_set(problem, "line %zu: reply_to cannot be set, because load reads the replies",
                       request->line);
}

static bool add_built_cells(RequestFile *file, Record *record, Problem *problem)
{
    const ColumnRules *columns = &file->rules->columns;
    if (columns->ignores_others && !record->cells.count && !record->sources.count)
        return problem_set(problem, "line %zu: the columns that --map and --set name are empty",
                           record->line);
    EACH (const Template, template, columns->templates)
        if (has_field(record->cells, template->field))
            return problem_set(problem,
                               "line %zu: %s comes from both a column and --set: drop the column "
                               "with --map '%s='",
                               record->line, template->field, template->field);
    return built_cells_add(record, columns->templates, file->rules->suspects, &file->row_arena,
                           &file->build_doubts, problem);
}

RecordResult request_file_next(RequestFile *file, RowRequest *request, Problem *problem)
{
    arena_free(&file->row_arena);
    Record record;
    RecordResult result = records_next(&file->reader, &record, &file->row_arena, problem);
    if (result != RECORD_READ)
        return result;
    *request = (RowRequest){record.line, .row_count = 1};
    Op op;
    if (!add_built_cells(file, &record, problem) || !read_op(file, &record, &op, problem) ||
        !read_cells(file, &record, op, request, problem) || !add_shared(file, request, problem))
        return RECORD_BAD;
    unshipped_note(&file->unshipped, file->rules->suspects, &record);
    return RECORD_READ;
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

void request_file_parse(Parsed *parsed, Arena *arena, Buffer *message, const RowRequest *request,
                        const char *id, const RetryingClient *client)
{
    buffer_clear(message);
    request_file_write(message, request, id, client->reply_key);
    request_parse(parsed, arena, (Span){message->bytes, message->length},
                  producer_reply_key(&client->producer, arena, ""));
}

void request_file_add_warnings(const RequestFile *file, Buffer *warnings)
{
    records_add_warnings(&file->reader, warnings);
    built_cells_add_warnings(&file->build_doubts, warnings);
    unshipped_add_warning(&file->unshipped, warnings);
    doubt_add_warning(
        &file->lookalikes,
        "has an odd space, a wide letter or a loose accent, so it differs from the name as typed",
        warnings);
}
