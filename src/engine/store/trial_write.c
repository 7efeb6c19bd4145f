#include "store/trial_write.h"

#include <inttypes.h>

#include "protocol/parse.h"

static void next_statements(Task *task, Statements *statements)
{
    TrialWrite *trial = (TrialWrite *)task;
    Transaction *transaction = &trial->transaction;
    if (trial->has_rolled_back)
        return;
    transaction->task.next(&transaction->task, statements);
    trial->has_rolled_back = transaction_is_committing(transaction);
    if (trial->has_rolled_back) {
        statements_clear(statements);
        statements_add(statements, "ROLLBACK");
    }
}

static void add_request(TrialWrite *trial, const char *name, int number, const char *fields)
{
    Parsed *parsed = ARENA_NEW(&trial->arena, Parsed);
    const char *message = arena_format(&trial->arena, "{\"id\":\"%s-%d\",\"event\":\"%s\",%s}",
                                       name, number, name, fields);
    request_parse(parsed, &trial->arena, span_of(message), "");
    REQUIRE(!parsed->rejection && !parsed->refusal);
    batch_add(&trial->transaction.batch, &parsed->request);
}

void trial_write_init(TrialWrite *trial, const char *prefix, uint64_t nonce)
{
    *trial = (TrialWrite){.task.next = next_statements};
    transaction_init(&trial->transaction, prefix);
    const char *name = arena_format(&trial->arena, "headcount-trial-%" PRIu64, nonce);
    add_request(trial, name, 1, "\"op\":\"set_event\",\"capacity\":1");
    add_request(trial, name, 2, "\"user\":\"headcount-trial\"");
    add_request(trial, name, 3, "\"user\":\"headcount-trial\"");
}

void trial_write_free(TrialWrite *trial)
{
    transaction_free(&trial->transaction);
    arena_free(&trial->arena);
}
