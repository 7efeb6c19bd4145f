#include "cli/shape.h"

#include "rules/ops/ops.h"

static Shape shape_of_setting(const char *name)
{
    static const Shape SHAPES[] = {
        [FORM_LIMIT] = SHAPE_INTEGER,   [FORM_NUMBER] = SHAPE_INTEGER, [FORM_TIME] = SHAPE_TIME,
        [FORM_BOOLEAN] = SHAPE_BOOLEAN, [FORM_WORD] = SHAPE_KEYWORD,
    };
    for (int i = 0; i < EVENT_SETTING_COUNT; i++)
        if (strcmp(EVENT_SETTINGS[i].name, name) == 0)
            return SHAPES[EVENT_SETTINGS[i].form];
    return SHAPE_NONE;
}

static Shape shape_of_field(const Field *field)
{
    if (field == &FIELDS[FIELD_OP])
        return SHAPE_KEYWORD;
    if (field == &FIELDS[FIELD_STEPS])
        return SHAPE_STRUCTURE;
    if (field_is_list(field))
        return SHAPE_LIST;
    switch (field->kind) {
    case KIND_ENVELOPE:
    case KIND_NAME:
        return SHAPE_NAME;
    case KIND_SPELLED:
        return SHAPE_TEXT;
    case KIND_INTEGER:
        return SHAPE_INTEGER;
    case KIND_TIME:
        return SHAPE_TIME;
    case KIND_FALSE_BY_DEFAULT:
    case KIND_TRUE_BY_DEFAULT:
        return SHAPE_BOOLEAN;
    default:
        return SHAPE_STRUCTURE;
    }
}

Shape shape_in_op(Op op, const char *name)
{
    const Field *field = op_find_field(op, false, name);
    if (field)
        return shape_of_field(field);
    return op_fields(op, false) & FIELD(SETTINGS) ? shape_of_setting(name) : SHAPE_NONE;
}

bool shape_is_field(const char *name)
{
    for (Op op = 0; op < OP_UNKNOWN; op++)
        if (shape_in_op(op, name) != SHAPE_NONE)
            return true;
    return false;
}

bool shape_is_possible(const char *name, Shape shape)
{
    for (Op op = 0; op < OP_UNKNOWN; op++)
        if (shape_in_op(op, name) == shape)
            return true;
    return false;
}
