/* The console's logins and host names, with no server and no clock. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "console/input.h"
#include "console/logins.h"

#define PASSWORD "open sesame"
#define HERE "192.0.2.1"

typedef struct {
    Logins logins;
    Arena arena;
    int64_t now_ms;
    int64_t wait_ms;
} Scene;

static int scene_open(void **state)
{
    Scene *scene = *state = memory_zeroed(sizeof(Scene));
    logins_init(&scene->logins, PASSWORD);
    return 0;
}

static int scene_close(void **state)
{
    arena_free(&((Scene *)*state)->arena);
    free(*state);
    return 0;
}

static const char *log_in(Scene *scene, const char *password, const char *address)
{
    return logins_add(&scene->logins, &scene->arena, password, address, scene->now_ms,
                      &scene->wait_ms);
}

static void a_login_runs_out(void **state)
{
    Scene *scene = *state;
    const char *token = log_in(scene, PASSWORD, HERE);
    assert_true(logins_has(&scene->logins, token, LOGIN_MS - 1));
    assert_false(logins_has(&scene->logins, token, LOGIN_MS));
    assert_false(logins_has(&scene->logins, NULL, 0));
}

static void one_login_too_many_ends_the_oldest(void **state)
{
    Scene *scene = *state;
    const char *first = log_in(scene, PASSWORD, HERE);
    const char *second = log_in(scene, PASSWORD, HERE);
    for (int i = 2; i <= MAX_LOGINS; i++)
        log_in(scene, PASSWORD, HERE);
    assert_false(logins_has(&scene->logins, first, 0));
    assert_true(logins_has(&scene->logins, second, 0));
}

static void the_pause_after_wrong_guesses_doubles_for_that_address_alone(void **state)
{
    Scene *scene = *state;
    for (int i = 1; i < FREE_GUESSES; i++)
        assert_null(log_in(scene, PASSWORD " ", HERE));
    const int64_t seconds[] = {2, 4, 8, 16, 32, 60, 60};
    for (size_t i = 0; i < COUNT_OF(seconds); i++) {
        assert_null(log_in(scene, "open", HERE));
        assert_true(scene->wait_ms <= 0);
        assert_non_null(log_in(scene, PASSWORD, "192.0.2.2"));
        assert_null(log_in(scene, PASSWORD, HERE));
        assert_int_equal(scene->wait_ms, seconds[i] * SECOND_MS);
        scene->now_ms += scene->wait_ms;
    }
    assert_non_null(log_in(scene, PASSWORD, HERE));
}

static bool is_own(const char *header, const char *listen)
{
    Endpoint listener;
    assert_true(endpoint_parse(span_of(listen), 0, &listener));
    return input_is_own_host(header, &listener, "box");
}

static void a_host_is_own_by_where_the_console_listens(void **state)
{
    (void)state;
    assert_true(is_own("Tickets.example:80", "tickets.example:8390"));
    assert_true(is_own("192.0.2.1:8390", "0.0.0.0:8390"));
    assert_true(is_own("box", "[::]:8390"));
    assert_false(is_own("box", "127.0.0.1:8390"));
    assert_false(is_own("evil.example", "0.0.0.0:8390"));
    assert_false(is_own("", "0.0.0.0:8390"));
    assert_false(is_own(NULL, "0.0.0.0:8390"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, scene_open, scene_close)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_login_runs_out),
        TEST(one_login_too_many_ends_the_oldest),
        TEST(the_pause_after_wrong_guesses_doubles_for_that_address_alone),
        TEST(a_host_is_own_by_where_the_console_listens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
