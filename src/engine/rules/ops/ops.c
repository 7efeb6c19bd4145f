#include "rules/ops/ops.h"

extern const OpRules REGISTER_OP, HOLD_OP, CONFIRM_OP, EXTEND_OP, RELEASE_OP, CANCEL_OP, REDEEM_OP,
    UNREDEEM_OP, CHANGE_OP, ADMIT_OP, RESTOCK_OP, GET_REGISTRATION_OP, GET_CODE_OP, GET_EVENT_OP,
    SET_EVENT_OP, ADD_CODES_OP, VOID_CODES_OP, ADD_SEATS_OP, BLOCK_SEATS_OP, REMOVE_SEATS_OP,
    DRAW_OP, CANCEL_EVENT_OP, DELETE_EVENT_OP, ERASE_OP, ARCHIVE_OP, ALL_OP, ANY_OP, SET_ORDER_OP,
    GET_ORDER_OP, CONFIRM_ORDER_OP, RELEASE_ORDER_OP, CANCEL_ORDER_OP, REDEEM_ORDER_OP,
    ORDER_LINE_OP;

static const OpRules UNKNOWN_OP = {"unknown"};

static const OpRules *const OPS[OP_COUNT] = {
    [OP_REGISTER] = &REGISTER_OP,
    [OP_HOLD] = &HOLD_OP,
    [OP_CONFIRM] = &CONFIRM_OP,
    [OP_EXTEND] = &EXTEND_OP,
    [OP_RELEASE] = &RELEASE_OP,
    [OP_CANCEL] = &CANCEL_OP,
    [OP_REDEEM] = &REDEEM_OP,
    [OP_UNREDEEM] = &UNREDEEM_OP,
    [OP_CHANGE] = &CHANGE_OP,
    [OP_ADMIT] = &ADMIT_OP,
    [OP_RESTOCK] = &RESTOCK_OP,
    [OP_GET_REGISTRATION] = &GET_REGISTRATION_OP,
    [OP_GET_CODE] = &GET_CODE_OP,
    [OP_GET_EVENT] = &GET_EVENT_OP,
    [OP_SET_EVENT] = &SET_EVENT_OP,
    [OP_ADD_CODES] = &ADD_CODES_OP,
    [OP_VOID_CODES] = &VOID_CODES_OP,
    [OP_ADD_SEATS] = &ADD_SEATS_OP,
    [OP_BLOCK_SEATS] = &BLOCK_SEATS_OP,
    [OP_REMOVE_SEATS] = &REMOVE_SEATS_OP,
    [OP_DRAW] = &DRAW_OP,
    [OP_CANCEL_EVENT] = &CANCEL_EVENT_OP,
    [OP_DELETE_EVENT] = &DELETE_EVENT_OP,
    [OP_ERASE] = &ERASE_OP,
    [OP_ARCHIVE] = &ARCHIVE_OP,
    [OP_ALL] = &ALL_OP,
    [OP_ANY] = &ANY_OP,
    [OP_SET_ORDER] = &SET_ORDER_OP,
    [OP_GET_ORDER] = &GET_ORDER_OP,
    [OP_CONFIRM_ORDER] = &CONFIRM_ORDER_OP,
    [OP_RELEASE_ORDER] = &RELEASE_ORDER_OP,
    [OP_CANCEL_ORDER] = &CANCEL_ORDER_OP,
    [OP_REDEEM_ORDER] = &REDEEM_ORDER_OP,
    [OP_UNKNOWN] = &UNKNOWN_OP,
    [OP_ORDER_LINE] = &ORDER_LINE_OP,
};

const OpRules *op_rules(Op op)
{
    return OPS[op];
}

const char *op_name(Op op)
{
    return OPS[op]->name;
}

bool op_is_step(Op op)
{
    return OPS[op]->flags & OP_MAY_BE_STEP;
}

Op op_named(const char *name)
{
    Op op = 0;
    while (op < OP_UNKNOWN && strcmp(OPS[op]->name, name) != 0)
        op++;
    return op;
}

FieldSet op_fields(Op op, bool is_step)
{
    bool may_be_dry_run = !is_step && OPS[op]->flags & (OP_MAY_BE_STEP | OP_MAY_BE_DRY_RUN);
    return OPS[op]->fields | (may_be_dry_run ? FIELD(DRY_RUN) : 0) | FIELD(OP) |
           (op_has_event(OPS[op]) ? FIELD(EVENT) : 0) |
           (is_step ? 0 : FIELD(ID) | FIELD(REPLY_TO) | FIELD(DEADLINE));
}

const Field *op_find_field(Op op, bool is_step, const char *name)
{
    for (FieldSet rest = op_fields(op, is_step) & ~FIELD(SETTINGS); rest; rest &= rest - 1) {
        const Field *field = &FIELDS[fields_first(rest)];
        if (field->name[0] == name[0] && strcmp(field->name, name) == 0)
            return field;
    }
    return NULL;
}
