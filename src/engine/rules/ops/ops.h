/* The table of ops. */
#pragma once

#include "rules/ops/op.h"

const OpRules *op_rules(Op op);
const char *op_name(Op op);
bool op_is_step(Op op);

/* OP_UNKNOWN if there is none such. */
Op op_named(const char *name);

/* All that a request of that op may have, as a set. */
FieldSet op_fields(Op op, bool is_step);

/* NULL if it has no such field. An event's settings are not found here. */
const Field *op_find_field(Op op, bool is_step, const char *name);
