#include "producer/field_type.h"

#include "rules/ops/ops.h"

static FieldType field_type_of_setting(const char *name)
{
    static const FieldType SHAPES[] = {
        [FORM_LIMIT] = TYPE_INTEGER,   [FORM_NUMBER] = TYPE_INTEGER, [FORM_TIME] = TYPE_TIME,
        [FORM_BOOLEAN] = TYPE_BOOLEAN, [FORM_WORD] = TYPE_KEYWORD,
    };
    for (int i = 0; i < EVENT_SETTING_COUNT; i++)
        if (strcmp(EVENT_SETTINGS[i].name, name) == 0)
            return SHAPES[EVENT_SETTINGS[i].form];
    return TYPE_NONE;
}

static FieldType field_type_of_field(const Field *field)
{
    if (field == &FIELDS[FIELD_OP])
        return TYPE_KEYWORD;
    if (field == &FIELDS[FIELD_STEPS] || field == &FIELDS[FIELD_LINES] ||
        field == &FIELDS[FIELD_LINE_QUANTITIES])
        return TYPE_STRUCTURE;
    if (field_is_list(field))
        return TYPE_LIST;
    switch (field->kind) {
    case KIND_ENVELOPE:
    case KIND_NAME:
        return TYPE_NAME;
    case KIND_SPELLED:
        return TYPE_TEXT;
    case KIND_INTEGER:
        return TYPE_INTEGER;
    case KIND_TIME:
        return TYPE_TIME;
    case KIND_FALSE_BY_DEFAULT:
    case KIND_TRUE_BY_DEFAULT:
        return TYPE_BOOLEAN;
    default:
        return TYPE_STRUCTURE;
    }
}

FieldType field_type_in_op(Op op, const char *name)
{
    const Field *field = op_find_field(op, false, name);
    if (field)
        return field_type_of_field(field);
    return op_fields(op, false) & FIELD(SETTINGS) ? field_type_of_setting(name) : TYPE_NONE;
}

bool is_request_field(const char *name)
{
    for (int i = 0; i < FIELD_COUNT; i++)
        if (i != FIELD_SETTINGS && strcmp(FIELDS[i].name, name) == 0)
            return true;
    return field_type_of_setting(name) != TYPE_NONE;
}

bool field_type_is_possible(const char *name, FieldType type)
{
    for (Op op = 0; op < OP_COUNT; op++)
        if (field_type_in_op(op, name) == type)
            return true;
    return false;
}
