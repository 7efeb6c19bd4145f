/* The walk over a waitlist, in both orders. Each case lines its waiters up at a sold-out event of
 * 10 places, with options a and b of 5 each, and then makes room by raising capacities. */
#include "desk.h"

#define MAX_WAITERS 4

/* The outcomes have a letter for each waiter: c for confirmed, w for waiting. */
static const struct {
    const char *raise;
    const char *waiters[MAX_WAITERS];
    const char *strict;
    const char *fill;
} CASES[] = {
    /* Oldest first, across quantities. */
    {"'capacity':13", {"'quantity':1", "'quantity':2", "'quantity':1"}, "ccw", "ccw"},
    /* A group that does not fit. */
    {"'capacity':12", {"'quantity':3", "'quantity':1", "'quantity':1"}, "www", "wcc"},
    /* One that can never fit holds nobody up. */
    {"'capacity':11",
     {"'quantity':12", "'options':'b','quantity':6", "'quantity':1"},
     "wwc",
     "wwc"},
    /* Short of an option: the event is not held up, but that option is. */
    {"'capacity':19,'options':{'a':6}",
     {"'options':'a','quantity':2", "'options':'a'", "'quantity':8"},
     "wwc",
     "wcc"},
    /* Short of the event only: everyone is held up. */
    {"'capacity':11,'options':{'a':9,'b':9}",
     {"'options':'a','quantity':2", "'options':'b'"},
     "ww",
     "wc"},
    /* Only the oldest with a set of options sets aside, and only its own quantity. */
    {"'capacity':19,'options':{'b':7}",
     {"'options':['a','b']", "'options':['a','b']", "'options':'b'", "'options':'b'"},
     "wwcw",
     "wwcc"},
};

static void check_case(Desk *desk, size_t number, const char *order, const char *outcome)
{
    Arena *arena = &desk->arena;
    const char *event = arena_format(arena, "'event':'%s-%zu'", order, number);
#define ASK(expected, format, ...) \
    desk_expect(desk, arena_format(arena, "%s," format, event, __VA_ARGS__), expected)

    ASK("'status':'ok'",
        "'op':'set_event','capacity':10,'options':{'a':5,'b':5},'waitlist':1,'waitlist_order':'%s'",
        order);
    for (const char *option = "ab"; *option; option++)
        ASK("'status':'confirmed'", "'quantity':5,'options':'%c'", *option);
    for (size_t i = 0; outcome[i]; i++)
        ASK("'status':'waiting'", "'id':'w%zu',%s", i, CASES[number].waiters[i]);
    ASK("'status':'ok'", "'op':'set_event',%s", CASES[number].raise);

    int position = 0;
    for (size_t i = 0; outcome[i]; i++)
        ASK(outcome[i] == 'c' ? "'status':'confirmed'"
                              : arena_format(arena, "'position':%d", ++position),
            "'op':'get_registration','registration':'w%zu'", i);
#undef ASK
}

static void promotes_by_its_order(void **state)
{
    for (size_t number = 0; number < COUNT_OF(CASES); number++) {
        check_case(*state, number, "strict", CASES[number].strict);
        check_case(*state, number, "fill", CASES[number].fill);
    }
}

static void an_offer_passes_down_the_line(void **state)
{
    Desk *desk = *state;
    desk_expect(desk, "'op':'set_event','capacity':0,'waitlist':1,'offer_seconds':60", "");
    desk_expect(desk, "'id':'first','op':'hold','seconds':5", "'position':1");
    desk_expect(desk, "'id':'second','op':'hold'", "'position':2");
    desk_expect(desk, "'op':'restock','quantity':1", "'waiting':2");
    desk_expect(desk, "'op':'get_registration','registration':'first'",
                "'expires_at':'2030-06-01T08:01:00.000Z'");
    desk->now_ms += 60 * SECOND_MS;
    desk_expect(desk, "'op':'confirm','registration':'first'", "'status':'expired'");
    desk_expect(desk, "'op':'confirm','registration':'second'", "'status':'confirmed'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DESK_TEST(promotes_by_its_order),
        DESK_TEST(an_offer_passes_down_the_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
