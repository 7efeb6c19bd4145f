/* Value spellings that are best tried by the thousand, or at the very edge. The everyday ones are
 * in tests/integration/messages/test_values.py. */
#include "desk.h"

#include <time.h>

static const Parsed *parse_field(Desk *desk, const char *field, const char *spelling)
{
    return desk_parse(desk, arena_format(&desk->arena, "'%s':%s", field, spelling));
}

/* The C library is the reference. The step is a prime, so it visits every kind of day and hour. */
static void times_agree_with_the_c_library(void **state)
{
    Desk *desk = *state;
    Arena *arena = &desk->arena;
    const time_t year_1000 = -30610224000, year_10000 = 253402300800, step = 250000013;
    for (time_t seconds = year_1000; seconds < year_10000; seconds += step) {
        char utc[40], local[40];
        struct tm parts;
        strftime(utc, sizeof utc, "%FT%T.000Z", gmtime_r(&seconds, &parts));
        time_t local_seconds = seconds + (5 * 60 + 45) * 60L;
        strftime(local, sizeof local, "'%F %T+0545'", gmtime_r(&local_seconds, &parts));

        assert_int_equal(parse_field(desk, "deadline", local)->request.deadline_ms, seconds * 1000);
        desk_expect(desk, arena_format(arena, "'op':'set_event','capacity':1,'opens_at':%s", local),
                    arena_format(arena, "'opens_at':'%s'", utc));
    }
}

static void unix_seconds_keep_every_millisecond(void **state)
{
    Desk *desk = *state;
    for (int ms = 0; ms < 1000; ms++) {
        const char *spelling = arena_format(&desk->arena, "1906531200.%03d", ms);
        assert_int_equal(parse_field(desk, "deadline", spelling)->request.deadline_ms,
                         DESK_START_MS + ms);
    }
}

static void edges_fall_on_the_right_side(void **state)
{
    static const struct {
        const char *field, *accepted, *invalid;
    } EDGES[] = {
        {"deadline", "'2000-02-29T00:00:00Z'", "'2100-02-29T00:00:00Z'"},
        {"deadline", "'2030-04-30T00:00:00Z'", "'2030-04-31T00:00:00Z'"},
        {"deadline", "'0001-01-01T00:00:00Z'", "'0001-01-01T00:00:00+00:01'"},
        {"deadline", "'2030-01-01T00:00:00+23:59'", "'2030-01-01T00:00:00+24:00'"},
        {"deadline", "'2030-01-01T00:00:00.0Z'", "'2030-01-01T00:00:00.Z'"},
        {"deadline", "253402300799", "253402300800"},
        {"quantity", "1e9", "1e10"},
        {"quantity", "'2.000'", "'2.001'"},
        {"quantity", "'1'", "'18446744073709551617'"},
        {"user", "-9007199254740991", "-9007199254740992"},
        {"user", "'\\udbff\\udfff'", "'\\udfff\\udbff'"},
        {"user", "'\xf4\x8f\xbf\xbf'", "'\xf4\x90\x80\x80'"},
        {"user", "'\xed\x9f\xbf'", "'\xed\xa0\x80'"},
        {"user", "'a\\\\u0000'", "'a\\\\\\u0000'"},
        {"data", "{'a':{'a':1},'A':1}", "[{'a':1,'\\u0061':1}]"},
        {"data", "{'a\\u0000b':1,'a\\u0000c':1}", "1e999"},
    };
    for (size_t i = 0; i < COUNT_OF(EDGES); i++) {
        if (parse_field(*state, EDGES[i].field, EDGES[i].accepted)->refusal)
            fail_msg("refused %s", EDGES[i].accepted);
        const Reply *refusal = parse_field(*state, EDGES[i].field, EDGES[i].invalid)->refusal;
        if (!refusal || strcmp(refusal->field, EDGES[i].field) != 0)
            fail_msg("did not refuse %s", EDGES[i].invalid);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DESK_TEST(times_agree_with_the_c_library),
        DESK_TEST(unix_seconds_keep_every_millisecond),
        DESK_TEST(edges_fall_on_the_right_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
