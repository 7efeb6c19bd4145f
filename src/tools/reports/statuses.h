/* A row's status as the views give it, for queries that read the tables because they need the
 * order of the rows. The event is `e`, the registration `r`, and the code `c`. */
#pragma once

#include "store/sql/text.h"

#define SQL_REGISTRATION_STATUS \
    "IF(r.state = 'held' AND r.expires_ms <= " SQL_NOW_MS ", 'expired', r.state)"

/* A held code whose hold is over joins no registration. */
#define SQL_JOIN_CODE_OWNER                                      \
    " LEFT JOIN headcount_registrations r"                       \
    " ON r.event_id = c.event_id AND r.seq = c.registration_seq" \
    " AND (c.state <> 'held' OR r.expires_ms > " SQL_NOW_MS ")"

/* It needs SQL_JOIN_CODE_OWNER. */
#define SQL_CODE_STATUS                                                            \
    "CASE WHEN c.state IN ('free', 'issued', 'held')"                              \
    " AND (e.codes_expire_ms <= " SQL_NOW_MS " OR c.expires_ms <= " SQL_NOW_MS ")" \
    " THEN 'expired' WHEN c.state = 'held' AND r.seq IS NULL THEN 'free' ELSE c.state END"
