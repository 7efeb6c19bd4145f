#include "files/load/built_cells.h"

#include <cJSON.h>

static const RecordCell *find_cell(const Record *record, const char *column)
{
    EACH (const RecordCell, cell, record->sources)
        if (strcmp(cell->column, column) == 0)
            return cell;
    return NULL;
}

/* A JSON string gives its text, and any other value its spelling. False for text with a NUL. */
static bool add_value(Buffer *text, const RecordCell *cell)
{
    bool is_string = cell->is_json && *cell->value == '"';
    cJSON *string = is_string ? cJSON_Parse(cell->value) : NULL;
    buffer_add(text, string ? string->valuestring : cell->value);
    cJSON_Delete(string);
    for (const char *at = cell->value; is_string && (at = strchr(at, '\\')); at += 2)
        if (text_starts_with(at, "\\u0000"))
            return false;
    return true;
}

static bool build(Buffer *text, const Record *record, const Template *template,
                  const Suspects *suspects, BuildDoubts *doubts, Problem *problem)
{
    const char *empty_heading = NULL;
    EACH (const TemplatePiece, piece, template->pieces) {
        buffer_add(text, piece->text);
        if (!piece->column)
            break;
        size_t start = text->length;
        const RecordCell *cell = find_cell(record, piece->column);
        if (cell && !add_value(text, cell))
            return problem_set(problem, "line %zu: \"%.100s\" has a NUL in it", record->line,
                               cell->heading);
        if (text->length == start && !empty_heading)
            empty_heading = piece->heading;
        /* A cell that stands alone is judged later, as what its field takes. */
        if (cell && !cell->is_json && strlen(template->text) > strlen(piece->heading) + 2 &&
            suspects_match(suspects, SUSPECT_MANGLED, cell->value))
            doubt_note(&doubts->mangled, record->line, span_of(cell->value));
    }
    if (empty_heading && text_trim((Span){text->bytes, text->length}).length)
        doubt_note(&doubts->empty, record->line, span_of(empty_heading));
    return true;
}

bool built_cells_add(Record *record, List templates, const Suspects *suspects, Arena *arena,
                     BuildDoubts *doubts, Problem *problem)
{
    Buffer text = {0};
    bool ok = true;
    EACH (const Template, template, templates) {
        buffer_clear(&text);
        ok = ok && build(&text, record, template, suspects, doubts, problem);
        Span value = text_trim((Span){buffer_text(&text), text.length});
        RecordCell cell = {.heading = template->text,
                           .field = template->field,
                           .value = arena_copy(arena, value.bytes, value.length)};
        if (value.length)
            list_append(&record->cells, arena, ARENA_CLONE(arena, cell));
    }
    buffer_free(&text);
    return ok;
}

void built_cells_add_warnings(const BuildDoubts *doubts, Buffer *warnings)
{
    doubt_add_warning(&doubts->empty, "is empty, so --set built its field without it", warnings);
    doubts_add_warnings(&(CellDoubts){.mangled = doubts->mangled}, warnings);
}
