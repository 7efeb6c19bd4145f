/* What sort of value a request's field takes, for the commands that make requests out of text. It
 * all follows from the rules' own tables. */
#pragma once

#include "rules/request.h"

typedef enum {
    TYPE_NONE, /* There is no such field. */
    TYPE_NAME, /* It is compared byte for byte. */
    TYPE_TEXT,
    TYPE_KEYWORD,
    TYPE_INTEGER,
    TYPE_TIME,
    TYPE_BOOLEAN,
    TYPE_LIST,
    TYPE_STRUCTURE, /* An object, or an array of them. */
} FieldType;

FieldType field_type_in_op(Op op, const char *name);

/* Whether any op has the field, or has it with this type. */
bool is_request_field(const char *name);
bool field_type_is_possible(const char *name, FieldType type);
