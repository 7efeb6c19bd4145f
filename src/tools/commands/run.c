#include "terminal/command.h"

#include <malloc.h>
#include <mysql.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/memory.h"
#include "worker/daemon.h"

static int run(const Invocation *invocation)
{
    /* Before any thread connects, because this part of Connector/C is not thread-safe. */
    REQUIRE(mysql_library_init(0, NULL, NULL) == 0);
#ifdef M_TRIM_THRESHOLD
    /* Otherwise glibc hands each batch's memory back, and the next faults it in page by page. */
    mallopt(M_TRIM_THRESHOLD, 16 * MIB);
    mallopt(M_MMAP_THRESHOLD, 2 * MIB);
#endif
    log_info("headcount " HEADCOUNT_VERSION " is starting");
    bool ok = daemon_main(invocation->config);
    if (ok)
        log_info("stopped");
    mysql_library_end();
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const Command RUN_COMMAND = {
    .name = "run",
    .summary = "Decide the queue's requests, or stand by while another daemon does",
    .details = "It waits for servers that are not up yet. SIGTERM or SIGINT makes it finish\n"
               "what is open, hand the queue over and exit; a second one ends it at once.",
    .run = run,
};
