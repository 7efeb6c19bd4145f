#include "files/load/columns.h"

#include "files/table/header.h"
#include "producer/field_type.h"

bool columns_is_field(const char *name)
{
    return is_request_field(name) || strcmp(name, SEAT_LABEL) == 0;
}

static const Rename *find_rename(const ColumnRules *rules, const char *column)
{
    EACH (const Rename, rename, rules->renames)
        if (strcmp(rename->column, column) == 0)
            return rename;
    return NULL;
}

static bool is_built(const ColumnRules *rules, const char *field)
{
    EACH (const Template, template, rules->templates)
        if (strcmp(template->field, field) == 0)
            return true;
    return false;
}

bool columns_add_rename(ColumnRules *rules, Arena *arena, const char *flag, Problem *problem)
{
    const char *equals = strrchr(flag, '=');
    if (!equals || equals == flag)
        return problem_set(problem, "--map takes COLUMN=FIELD, not \"%s\"", flag);
    Rename *rename = ARENA_NEW(arena, Rename);
    *rename = (Rename){header_fold(arena, (Span){flag, (size_t)(equals - flag)}),
                       header_fold(arena, span_of(equals + 1))};
    list_append(&rules->renames, arena, rename);
    return !*rename->field || columns_is_field(rename->field) ||
           problem_set(problem, "--map: no op has a field \"%s\"", rename->field);
}

bool columns_add_template(ColumnRules *rules, Arena *arena, const char *flag, Problem *problem)
{
    Template *template = ARENA_NEW(arena, Template);
    if (!template_read(template, arena, flag, problem))
        return false;
    if (!columns_is_field(template->field))
        return problem_set(problem, "--set: no op has a field \"%s\"", template->field);
    bool is_given = is_built(rules, template->field);
    EACH (const Rename, rename, rules->renames)
        is_given |= strcmp(rename->field, template->field) == 0;
    if (is_given)
        return problem_set(problem, "--set: another flag gives %s too", template->field);
    list_append(&rules->templates, arena, template);
    return true;
}

bool columns_is_renamed(const ColumnRules *rules, const char *column)
{
    return find_rename(rules, column);
}

bool columns_is_in_template(const ColumnRules *rules, const char *column)
{
    EACH (const Template, template, rules->templates)
        if (template_names(template, column))
            return true;
    return false;
}

/* "Max per user" is max_per_user. */
const char *columns_field_of(const ColumnRules *rules, Arena *arena, const char *column)
{
    const Rename *rename = find_rename(rules, column);
    if (rename || rules->ignores_others)
        return rename ? rename->field : "";
    char *name = arena_copy_text(arena, column);
    for (char *at = name; (at = strpbrk(at, " -\n"));)
        *at = '_';
    bool is_used_up =
        columns_is_in_template(rules, column) && (!is_request_field(name) || is_built(rules, name));
    return is_used_up ? "" : name;
}
