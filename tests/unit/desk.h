/* The rules with no server: JSON goes through the parser, one batch and the renderer. Its events
 * are all made in that batch, so there is never a row to load.
 *
 * JSON is written with ' for ", and without its outer braces. A request gets the event "e" and an
 * id unless it has them. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "protocol/parse.h"
#include "rules/batch.h"

/* 2030-06-01T08:00:00Z */
#define DESK_START_MS INT64_C(1906531200000)

typedef struct {
    Batch batch;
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

/* Moves the clock, and plays the store's part of finding the holds that are due. */
void desk_pass_time(Desk *desk, int64_t elapsed_ms);
