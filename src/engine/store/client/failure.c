#include "store/client/failure.h"

#include <errmsg.h>
#include <mysqld_error.h>

#include "base/memory.h"
#include "base/text.h"

#define MYSQL_CHECK_VIOLATED 3819

static bool means_read_only(unsigned code)
{
    return code == ER_OPTION_PREVENTS_STATEMENT || code == ER_READ_ONLY_MODE ||
           code == ER_CANT_EXECUTE_IN_READ_ONLY_TRANSACTION;
}

/* Whether the error says that one of our tables is full, missing or forbidden. Such an error is the
 * server's. A trial write could not show that, because it writes only a few of the tables. */
static bool is_about_own_table(unsigned code, const char *message)
{
    switch (code) {
    case ER_RECORD_FILE_FULL:
    case ER_DISK_FULL:
    case ER_GET_ERRNO:
    case ER_TABLEACCESS_DENIED_ERROR:
    case ER_COLUMNACCESS_DENIED_ERROR:
    case ER_NO_SUCH_TABLE:
    case ER_NO_SUCH_TABLE_IN_ENGINE:
    case ER_NOT_KEYFILE:
    case ER_CRASHED_ON_USAGE:
    case ER_OPEN_AS_READONLY:
        return strstr(message, "headcount_") || strstr(message, "storage engine");
    default:
        return false;
    }
}

static FailureKind kind_of(unsigned code, const char *state, const char *message)
{
    switch (code) {
    case ER_LOCK_WAIT_TIMEOUT:
        return FAILURE_LOCKED;
    case ER_LOCK_DEADLOCK:
    case ER_CHECKREAD:
        return FAILURE_CONFLICT;
    case ER_DUP_ENTRY:
        return FAILURE_DUPLICATE;
    case ER_NET_PACKET_TOO_LARGE:
    case ER_TRUNCATED_WRONG_VALUE_FOR_FIELD:
    case ER_SIGNAL_EXCEPTION:
    case MYSQL_CHECK_VIOLATED:
        return FAILURE_DATA;
    default:
        break;
    }
    if (text_starts_with(state, "22") || text_starts_with(state, "23") ||
        text_starts_with(state, "45"))
        return FAILURE_DATA;
    bool is_clients = (code >= CR_MIN_ERROR && code <= CR_MAX_ERROR) ||
                      (code >= CER_MIN_ERROR && code <= CER_MAX_ERROR);
    if (is_clients || means_read_only(code) || text_starts_with(state, "08"))
        return FAILURE_LOST;
    return is_about_own_table(code, message) ? FAILURE_REFUSED : FAILURE_UNEXPLAINED;
}

static void describe(Failure *failure, unsigned code, const char *state, const char *message)
{
    failure->kind = kind_of(code, state, message);
    if (means_read_only(code))
        problem_set(&failure->problem, READ_ONLY_TEXT);
    else
        problem_set(&failure->problem, "%s (error %u)", message, code);
}

void failure_read(Failure *failure, MYSQL *mysql)
{
    describe(failure, mysql_errno(mysql), mysql_sqlstate(mysql), mysql_error(mysql));
}

void failure_read_prepared(Failure *failure, MYSQL_STMT *statement)
{
    describe(failure, mysql_stmt_errno(statement), mysql_stmt_sqlstate(statement),
             mysql_stmt_error(statement));
}

bool failure_means_unreachable(const char *text)
{
    static const char *const SIGNS[] = {SILENT_TEXT,    CLOSED_TEXT,    "(error 2002)",
                                        "(error 2003)", "(error 2005)", "(error 2006)",
                                        "(error 2013)"};
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++)
        if (strstr(text, SIGNS[i]))
            return true;
    return false;
}
