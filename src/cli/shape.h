/* What sort of value a request's field takes, for the commands that make requests out of text. It
 * all follows from the rules' own tables. */
#pragma once

#include "rules/request.h"

typedef enum {
    SHAPE_NONE, /* There is no such field. */
    SHAPE_NAME, /* It is compared byte for byte. */
    SHAPE_TEXT,
    SHAPE_KEYWORD,
    SHAPE_INTEGER,
    SHAPE_TIME,
    SHAPE_BOOLEAN,
    SHAPE_LIST,
    SHAPE_STRUCTURE, /* An object, or an array of them. */
} Shape;

Shape shape_in_op(Op op, const char *name);

/* Whether any op has the field, or has it with this shape. */
bool shape_is_field(const char *name);
bool shape_is_possible(const char *name, Shape shape);
