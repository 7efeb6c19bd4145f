/* The kinds of client that a crowd can be made of. Each reads a request's fields its own way. */
#ifndef HEADCOUNT_BENCH_CLIENTS_H
#define HEADCOUNT_BENCH_CLIENTS_H

#include "crowd.h"

/* Sends headcount a request's LPUSH and the BRPOP of its reply in one write. */
extern const ClientKind producer_client;

/* Sends the fields as one Redis command, whose reply must be a string. */
extern const ClientKind command_client;

/*
 * Sends the fields as SQL statements, one round trip each, with autocommit off. A statement that
 * selects a value other than NULL refuses the request: the value is the reply, and the client skips
 * to the last statement, which ends the transaction. Otherwise the reply is "confirmed".
 */
extern const ClientKind sql_client;

#endif
