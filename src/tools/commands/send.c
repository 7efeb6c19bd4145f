#include "producer/typed_request.h"
#include "terminal/command.h"

enum {
    FLAG_TIMEOUT,
};

static int send_main(const Invocation *invocation)
{
    Problem problem;
    int64_t timeout_ms;
    if (!command_read_timeout(invocation->flags[FLAG_TIMEOUT], "5", &timeout_ms, &problem))
        return command_fail("%s", problem.text);
    return typed_request_send(&invocation->config->redis, invocation->operands, timeout_ms);
}

const Command SEND_COMMAND = {
    .name = "send",
    .operands = "KEY=VALUE... | JSON | -",
    .summary = "Push one request and print its reply",
    .details = "  headcount send op=hold event=conf user=ann quantity=2\n"
               "  headcount send op=set_order order=42 lines.mug=2 lines.mug.options=red\n\n"
               "KEY:=JSON gives any JSON value, and - reads the request from standard input.\n"
               "Exits 0 on success, 1 on a refusal, and 2 if nothing was decided.",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .flags[FLAG_TIMEOUT] = {"timeout", "SECONDS", "try this long for a decision (5)"},
    .run = send_main,
};
