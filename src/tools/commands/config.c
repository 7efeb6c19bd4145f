#include <stdlib.h>

#include "admin/self_test.h"
#include "terminal/command.h"

static int config_main(const Invocation *invocation)
{
    return self_test_run(invocation->config) ? EXIT_SUCCESS : EXIT_TROUBLE;
}

const Command CONFIG_COMMAND = {
    .name = "config",
    .summary = "Print the settings without secrets, and try both servers",
    .run = config_main,
};
