#include "store/client/server_warnings.h"

#include <inttypes.h>

#include "store/client/query.h"
#include "store/sql/text.h"

#define AFTER_COMMIT_TEXT                                                                         \
    " is AFTER_COMMIT, so a retry can be told of a commit that no replica has, which a failover " \
    "then loses: set it to AFTER_SYNC"

void warn_of_server_settings(MYSQL *mysql, Warn *warn)
{
    /* A server that lacks a variable answers with an error, and does not have that risk. */
    static const struct {
        const char *is_weak;
        const char *warning;
    } RISKS[] = {
        {"SELECT @@innodb_flush_log_at_trx_commit NOT IN (1,3)",
         "innodb_flush_log_at_trx_commit is not 1, so commits are not durable: a crash can lose "
         "places that were granted, and grant them again"},
        {"SELECT @@log_bin AND @@sync_binlog<>1",
         "sync_binlog is not 1, so a crash can lose commits from the binary log, and replicas "
         "with it"},
        {"SELECT @@rpl_semi_sync_master_enabled AND "
         "@@rpl_semi_sync_master_wait_point<>'AFTER_SYNC'",
         "rpl_semi_sync_master_wait_point" AFTER_COMMIT_TEXT},
        {"SELECT @@rpl_semi_sync_source_enabled AND "
         "@@rpl_semi_sync_source_wait_point<>'AFTER_SYNC'",
         "rpl_semi_sync_source_wait_point" AFTER_COMMIT_TEXT},
    };
    for (size_t i = 0; i < COUNT_OF(RISKS); i++) {
        Problem ignored;
        int64_t is_weak;
        if (query_number(mysql, RISKS[i].is_weak, &is_weak, &ignored) && is_weak)
            warn("database: %s", RISKS[i].warning);
    }
}

static void on_sizes(void *context, char **row)
{
    SizeCheck *check = context;
    int64_t tables_mib = sql_number(row[0]), pool_mib = sql_number(row[1]);
    if (!row[0] || tables_mib <= pool_mib)
        return;
    check->has_warned = true;
    check->warn("database: the tables take %" PRId64 " MiB and the buffer pool has %" PRId64
                ", so a large event can be several times slower: raise innodb_buffer_pool_size",
                tables_mib, pool_mib);
}

static void ask_sizes(Task *task, Statements *statements)
{
    SizeCheck *check = (SizeCheck *)task;
    if (check->has_asked)
        return;
    check->has_asked = true;
    buffer_add(&statements->sql,
               "SELECT SUM(data_length+index_length) DIV 1048576,"
               "@@innodb_buffer_pool_size DIV 1048576 FROM information_schema.tables"
               " WHERE table_schema=DATABASE() AND table_name LIKE 'headcount%'");
    statements_end(statements, on_sizes, check);
}

void size_check_init(SizeCheck *check, Warn *warn)
{
    *check = (SizeCheck){.task.next = ask_sizes, .warn = warn};
}
