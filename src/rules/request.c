#include "rules/request.h"

const char *op_name(Op op)
{
    static const char *const NAMES[OP_COUNT] = {
        [OP_REGISTER] = "register",   [OP_HOLD] = "hold",
        [OP_CONFIRM] = "confirm",     [OP_EXTEND] = "extend",
        [OP_RELEASE] = "release",     [OP_CANCEL] = "cancel",
        [OP_REDEEM] = "redeem",       [OP_GET_REGISTRATION] = "get_registration",
        [OP_GET_CODE] = "get_code",   [OP_GET_EVENT] = "get_event",
        [OP_SET_EVENT] = "set_event", [OP_RESTOCK] = "restock",
        [OP_ADD_CODES] = "add_codes", [OP_ALL] = "all",
        [OP_UNKNOWN] = "unknown",
    };
    return NAMES[op];
}

bool op_is_step(Op op)
{
    return op <= OP_REDEEM;
}

bool op_changes(Op op)
{
    return op != OP_GET_REGISTRATION && op != OP_GET_CODE && op != OP_GET_EVENT;
}

bool op_registers(Op op)
{
    return op == OP_REGISTER || op == OP_HOLD || op == OP_REDEEM;
}

uint32_t request_weight(const Request *request)
{
    const uint32_t small_rows_per_request = 4;
    uint32_t small_rows = request->change ? request->change->options.count : request->codes.count;
    return request->parts.count + small_rows / small_rows_per_request;
}
