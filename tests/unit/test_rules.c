/* The rules of single requests: the state table, limits, time and retries. */
#include "desk.h"

#define STATE_COUNT 5
#define WRONG "wrong_state"

static const char *const STATES[STATE_COUNT] = {"held", "confirmed", "waiting", "expired",
                                                "cancelled"};

static const struct {
    const char *request;
    const char *outcomes[STATE_COUNT];
} STATE_TABLE[] = {
    {"'op':'confirm'", {"confirmed", "confirmed", WRONG, "confirmed", WRONG}},
    {"'op':'confirm','late':false", {"confirmed", "confirmed", WRONG, "expired", WRONG}},
    {"'op':'confirm','quantity':1", {"confirmed", WRONG, WRONG, "confirmed", WRONG}},
    {"'op':'confirm','quantity':99", {"too_many", WRONG, WRONG, "too_many", WRONG}},
    {"'op':'extend'", {"held", WRONG, WRONG, "expired", WRONG}},
    {"'op':'release'", {"cancelled", WRONG, "cancelled", "cancelled", "cancelled"}},
    {"'op':'cancel'", {"cancelled", "cancelled", "cancelled", "cancelled", "cancelled"}},
    {"'op':'cancel','keep':1", {"held", "confirmed", "waiting", "expired", "cancelled"}},
    {"'op':'get_registration'", {"held", "confirmed", "waiting", "expired", "cancelled"}},
};

/* One registration in each state, named after it. */
static void make_every_state(Desk *desk)
{
    desk_expect(desk, "'op':'set_event','capacity':9,'options':{'none':0},'waitlist':1", "");
    desk_expect(desk, "'id':'held','op':'hold','quantity':2", "");
    desk_expect(desk, "'id':'confirmed','quantity':2", "");
    desk_expect(desk, "'id':'waiting','quantity':2,'options':'none'", "");
    desk_expect(desk, "'id':'expired','op':'hold','quantity':2,'seconds':1", "");
    desk_expect(desk, "'id':'cancelled','quantity':2", "");
    desk_expect(desk, "'op':'cancel','registration':'cancelled'", "");
    desk->now_ms += 1000;
}

static void follows_the_state_table(void **state)
{
    for (size_t row = 0; row < COUNT_OF(STATE_TABLE); row++) {
        desk_close(state);
        desk_open(state);
        Desk *desk = *state;
        Arena *arena = &desk->arena;
        make_every_state(desk);
        for (size_t column = 0; column < STATE_COUNT; column++)
            desk_expect(desk,
                        arena_format(arena, "%s,'registration':'%s'", STATE_TABLE[row].request,
                                     STATES[column]),
                        arena_format(arena, "'status':'%s'", STATE_TABLE[row].outcomes[column]));
    }
}

static void a_grant_needs_room_in_the_event_and_in_each_option(void **state)
{
    Desk *desk = *state;
    desk_expect(desk, "'op':'set_event','capacity':4,'options':{'a':1,'B':1,'c':9}", "");
    desk_expect(desk, "'quantity':5,'options':'a'", "'status':'full','option':null");
    desk_expect(desk, "'quantity':2,'options':['c','a','B']", "'status':'full','option':'B'");
    desk_expect(desk, "'options':['a','c']", "'status':'confirmed','available':3");
    desk_expect(desk, "'options':['B','a']", "'status':'full','option':'a','available':3");
    desk_expect(desk, "'quantity':9,'min_quantity':1,'options':'B'", "'quantity':1");
    desk_expect(desk, "'quantity':9,'min_quantity':3", "'status':'full'");
    desk_expect(desk, "'quantity':9,'min_quantity':2", "'quantity':2,'available':0");
}

static void a_user_is_limited_across_spellings_and_states(void **state)
{
    Desk *desk = *state;
    desk_expect(desk, "'op':'set_event','capacity':2,'max_per_user':3,'waitlist':true", "");
    desk_expect(desk, "'quantity':1", "'status':'invalid','field':'user'");
    desk_expect(desk, "'id':'a','user':'ann'", "'status':'confirmed'");
    desk_expect(desk, "'id':'b','op':'hold','user':'Ann'", "'status':'held','user':'Ann'");
    desk_expect(desk, "'id':'c','user':' ANN'", "'status':'waiting'");
    desk_expect(desk, "'user':'ann'", "'status':'user_limit','registrations':['a','b','c']");
    desk_expect(desk, "'op':'release','registration':'c'", "");
    desk_expect(desk, "'user':'ann'", "'status':'waiting'");
}

static void each_time_takes_effect_at_its_own_millisecond(void **state)
{
    Desk *desk = *state;
    desk_expect(desk,
                "'op':'set_event','capacity':1,'hold_seconds':1,"
                "'opens_at':'2030-06-01T08:00:00.001Z','closes_at':'2030-06-01T08:00:01.002Z'",
                "");
    desk_expect(desk, "'op':'hold'", "'status':'not_open'");
    desk->now_ms += 1;
    desk_expect(desk, "'op':'hold'", "'expires_at':'2030-06-01T08:00:01.001Z'");
    desk->now_ms += 999;
    desk_expect(desk, "'op':'hold'", "'status':'full'");
    desk->now_ms += 1;
    desk_expect(desk, "'deadline':'2030-06-01T08:00:01Z'", "'status':'too_late'");
    desk_expect(desk, "'deadline':'2030-06-01T08:00:01.001Z'", "'status':'confirmed'");
    desk->now_ms += 1;
    desk_expect(desk, "'op':'hold'", "'status':'closed'");
}

static void a_repeat_gives_the_old_refusal_or_the_present_state(void **state)
{
    Desk *desk = *state;
    desk_expect(desk, "'op':'set_event','capacity':1", "");
    desk_expect(desk, "'id':'won','op':'hold'", "'status':'held','replayed':null");
    desk_expect(desk, "'id':'lost'", "'status':'full'");
    desk->now_ms += 600 * SECOND_MS;
    desk_expect(desk, "'id':'won','op':'hold'", "'status':'expired','replayed':true,'available':1");
    desk_expect(desk, "'id':'lost'", "'status':'full','replayed':true,'available':0");
    desk_expect(desk, "'id':'lost','quantity':2", "'status':'id_conflict'");
}

static void a_refused_all_leaves_no_trace(void **state)
{
    Desk *desk = *state;
    desk_expect(desk, "'op':'set_event','codes':true,'max_per_user':3,'options':{'a':3}", "");
    desk_expect(desk, "'op':'add_codes','codes':['A','B','C','D','E']", "");
    desk_expect(desk, "'id':'sold','user':'ann','options':'a'", "'codes':['A']");
    desk_expect(desk, "'id':'held','op':'hold','user':'ann','options':'a'", "");
    desk_expect(desk,
                "'id':'cart','op':'all','steps':["
                "{'op':'cancel','event':'e','registration':'sold'},"
                "{'op':'confirm','event':'e','registration':'held'},"
                "{'op':'redeem','event':'e','code':'E','user':'ann'},"
                "{'event':'e','user':'ann','options':'a'},{'event':'e','user':'ann'}]",
                "'status':'user_limit','step':5,'registrations':['held','cart.3','cart.4']");

    desk_expect(desk, "'op':'get_event'",
                "'capacity':5,'confirmed':1,'held':1,'options':{'a':{'capacity':3,'confirmed':1,"
                "'held':1,'available':1,'room':1,'reserved':0,'reserved_until':null,"
                "'opens_at':null,'closes_at':null,'max_per_user':null}}");
    desk_expect(desk, "'op':'get_registration','registration':'cart.4'",
                "'status':'unknown_registration'");
    desk_expect(desk, "'op':'get_code','code':'A'", "'status':'issued'");
    desk_expect(desk, "'op':'get_code','code':'E'", "'status':'free','registration':null");
    desk_expect(desk, "'user':'ann','quantity':3,'min_quantity':1", "'codes':['B']");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DESK_TEST(follows_the_state_table),
        DESK_TEST(a_grant_needs_room_in_the_event_and_in_each_option),
        DESK_TEST(a_user_is_limited_across_spellings_and_states),
        DESK_TEST(each_time_takes_effect_at_its_own_millisecond),
        DESK_TEST(a_repeat_gives_the_old_refusal_or_the_present_state),
        DESK_TEST(a_refused_all_leaves_no_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
