#include "files/load/template.h"

#include "files/table/header.h"

/* Takes a piece off `*rest`. NULL if its braces are wrong. */
static TemplatePiece *take_piece(const char **rest, Arena *arena)
{
    TemplatePiece *piece = ARENA_NEW(arena, TemplatePiece);
    size_t length = strcspn(*rest, "{}");
    piece->text = arena_copy(arena, *rest, length);
    const char *brace = *rest + length;
    if (!*brace)
        return piece;
    Span heading = {brace + 1, strcspn(brace + 1, "{}")};
    if (*brace != '{' || heading.bytes[heading.length] != '}')
        return NULL;
    piece->heading = arena_copy(arena, heading.bytes, heading.length);
    piece->column = header_fold(arena, heading);
    *rest = heading.bytes + heading.length + 1;
    return *piece->column ? piece : NULL;
}

bool template_read(Template *template, Arena *arena, const char *flag, Problem *problem)
{
    const char *equals = strchr(flag, '=');
    if (!equals || equals == flag || !equals[1])
        return problem_set(problem, "--set takes FIELD=TEXT, not \"%s\"", flag);
    if (!text_is_utf8(span_of(flag)))
        return problem_set(problem, "--set \"%s\" is not UTF-8", flag);
    *template = (Template){header_fold(arena, (Span){flag, (size_t)(equals - flag)}), equals + 1};
    const TemplatePiece *piece;
    const char *rest = template->text;
    do {
        piece = take_piece(&rest, arena);
        if (!piece)
            return problem_set(problem, "--set \"%s\": each { and } must enclose a heading", flag);
        list_append(&template->pieces, arena, piece);
    } while (piece->column);
    return true;
}

bool template_names(const Template *template, const char *column)
{
    EACH (const TemplatePiece, piece, template->pieces)
        if (text_equals(piece->column, column))
            return true;
    return false;
}
