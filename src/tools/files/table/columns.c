#include "files/table/columns.h"

#include "files/table/header.h"
#include "producer/field_type.h"

bool columns_is_field(const char *name)
{
    return is_request_field(name) || strcmp(name, SEAT_LABEL) == 0;
}

NamedColumn *columns_add(ColumnRules *rules, Arena *arena, ColumnUse use, const char *column)
{
    NamedColumn *named = ARENA_NEW(arena, NamedColumn);
    *named = (NamedColumn){use, header_fold(arena, span_of(column))};
    list_append(&rules->named, arena, named);
    return named;
}

const NamedColumn *columns_find(const ColumnRules *rules, ColumnUse use, const char *column)
{
    EACH (const NamedColumn, named, rules->named)
        if (named->use == use && strcmp(named->column, column) == 0)
            return named;
    return NULL;
}

static bool is_built(const ColumnRules *rules, const char *field)
{
    EACH (const Template, template, rules->templates)
        if (strcmp(template->field, field) == 0)
            return true;
    return false;
}

static bool add_rename(ColumnRules *rules, Arena *arena, char *flag, Problem *problem)
{
    char *equals = strrchr(flag, '=');
    if (!equals || equals == flag)
        return problem_set(problem, "--map takes COLUMN=FIELD, not \"%s\"", flag);
    *equals = '\0';
    const char *field = header_fold(arena, span_of(equals + 1));
    columns_add(rules, arena, USE_MAP, flag)->field = field;
    return !*field || columns_is_field(field) ||
           problem_set(problem, "--map: no op has a field \"%s\"", field);
}

/* Returns false if the braces are wrong. */
static bool read_pieces(ColumnRules *rules, Arena *arena, Template *template, char *rest)
{
    for (;;) {
        template->end = strsep(&rest, "{");
        if (strchr(template->end, '}') || !rest)
            return !strchr(template->end, '}');
        NamedColumn *piece = columns_add(rules, arena, USE_SET, strsep(&rest, "}"));
        if (!rest || !*piece->column || strchr(piece->column, '{'))
            return false;
        piece->text = template->end;
        list_append(&template->pieces, arena, piece);
    }
}

static bool add_template(ColumnRules *rules, Arena *arena, char *flag, Problem *problem)
{
    char *equals = strchr(flag, '=');
    if (!equals || equals == flag || !equals[1])
        return problem_set(problem, "--set takes FIELD=TEXT, not \"%s\"", flag);
    if (!text_is_utf8(span_of(flag)))
        return problem_set(problem, "--set \"%s\" is not UTF-8", flag);
    Template template = {header_fold(arena, (Span){flag, (size_t)(equals - flag)}),
                         arena_copy_text(arena, equals + 1)};
    if (!read_pieces(rules, arena, &template, equals + 1))
        return problem_set(problem, "--set \"%s\": each { and } must enclose a heading",
                           template.text);
    if (!columns_is_field(template.field))
        return problem_set(problem, "--set: no op has a field \"%s\"", template.field);
    bool is_given = is_built(rules, template.field);
    EACH (const NamedColumn, named, rules->named)
        is_given |= text_equals(named->field, template.field);
    list_append(&rules->templates, arena, ARENA_CLONE(arena, template));
    return !is_given || problem_set(problem, "--set: another flag gives %s too", template.field);
}

static bool add_filter(ColumnRules *rules, Arena *arena, char *flag, Problem *problem)
{
    char *values = flag;
    const char *column = strsep(&values, "=");
    if (!values || !*column)
        return problem_set(problem, "--where takes COLUMN=VALUE[,VALUE...]");
    NamedColumn *filter = columns_add(rules, arena, USE_WHERE, column);
    /* The whole text counts too, since a cell may have a comma in it. */
    for (const char *value = values; value; value = strsep(&values, ","))
        list_append(&filter->values, arena, header_fold(arena, span_of(value)));
    return true;
}

static bool add_minus(ColumnRules *rules, Arena *arena, char *flag, Problem *problem)
{
    const NamedColumn *named = columns_add(rules, arena, USE_MINUS, flag);
    return columns_find(rules, USE_MINUS, named->column) == named ||
           problem_set(problem, "--minus names \"%s\" twice", flag);
}

bool columns_add_flags(ColumnRules *rules, Arena *arena, ColumnUse use, List values,
                       Problem *problem)
{
    static bool (*const ADD[])(ColumnRules *, Arena *, char *, Problem *) = {
        [USE_MAP] = add_rename,
        [USE_SET] = add_template,
        [USE_WHERE] = add_filter,
        [USE_MINUS] = add_minus,
    };
    EACH (const char, value, values)
        if (!ADD[use](rules, arena, arena_copy_text(arena, value), problem))
            return false;
    return true;
}

/* "Max per user" is max_per_user. */
const char *columns_field_of(const ColumnRules *rules, Arena *arena, const char *column)
{
    const NamedColumn *rename = columns_find(rules, USE_MAP, column);
    if (rename || rules->ignores_others || columns_find(rules, USE_MINUS, column))
        return rename ? rename->field : "";
    char *name = arena_copy_text(arena, column);
    for (char *at = name; (at = strpbrk(at, " -\n"));)
        *at = '_';
    if (columns_find(rules, USE_SET, column))
        return is_request_field(name) && !is_built(rules, name) ? name : "";
    bool only_selects = columns_find(rules, USE_WHERE, column) && !rules->keeps_data;
    return only_selects && !columns_is_field(name) ? "" : name;
}
