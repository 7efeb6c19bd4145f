/* Turning rows into the rules' objects. What is already in the batch stays as it is, because it may
 * have been changed. Each macro lists the columns that the reader below it expects. */
#pragma once

#include "rules/batch.h"

#define REGISTRATION_COLUMNS                                                                   \
    "r.seq,r.name,r.fingerprint,r.state+0,r.quantity,r.created_ms,r.user_key,r.user_spelling," \
    "r.options,r.data,r.is_hold,r.expires_ms,r.codes"
Registration *rows_read_registration(Event *event, char **row);

#define RECORD_COLUMNS "id,fingerprint,refused,outcome"
void rows_read_record(Event *event, char **row);

/* The last is the registration's name, or NULL. */
#define CODE_COLUMNS "c.ordinal,c.code_key,c.spelling,c.state+0,c.registration_seq,c.redeemed_ms"
Code *rows_read_code(Event *event, char **row);

#define OPTION_COLUMNS "name,capacity,confirmed,held"
void rows_read_option(Event *event, char **row);

#define LANE_COLUMNS "lane,options,quantity,head_seq"
void rows_read_lane(Event *event, char **row);

#define USER_TOTAL_COLUMNS "user_key,SUM(quantity),COUNT(*)"
void rows_read_user_total(Event *event, char **row);

#define USER_OLDEST_COLUMNS "user_key,seq,name"
User *rows_read_user_oldest(Event *event, char **row);

#define RECOUNT_COLUMNS "state+0,options,quantity,COUNT(*),MIN(seq)"
void rows_read_recount(Event *event, char **row);
