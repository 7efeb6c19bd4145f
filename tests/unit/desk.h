/* The rules with no server: JSON goes through the parser, a batch on the store in memory, and the
 * renderer.
 *
 * JSON is written with ' for ", and without its outer braces. A request gets the event "e" and an
 * id unless it has them. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "memory_store.h"
#include "protocol/parse.h"

/* 2030-06-01T08:00:00Z */
#define DESK_START_MS INT64_C(1906531200000)

typedef struct {
    Arena arena;
    MemoryStore store;
    int64_t now_ms;
    int requests;
} Desk;

/* For cmocka: they make and free the Desk that is a test's state. */
int desk_open(void **state);
int desk_close(void **state);
#define DESK_TEST(test) cmocka_unit_test_setup_teardown(test, desk_open, desk_close)

/* The result lives as long as the desk. */
const Parsed *desk_parse(Desk *desk, const char *request);

/* Decides a request, and fails the test unless its reply has the `expected` fields. */
void desk_expect(Desk *desk, const char *request, const char *expected);
