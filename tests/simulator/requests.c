/* A request is written from a pattern, in which ' stands for ", and:
 *
 *     <a|b|c>   is one of these, which may hold more patterns
 *     (n:a)     is a, n times in ten
 *     $n        is a number from 1 to n, which is one digit
 *     $T $U     a time near now, and a user
 *     $O        a time about a week ago
 *     $R $C $S  a recent registration, a code, and a seat
 *     $K        a recent ticket
 *     $D        a recent order
 */
#include "requests.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

#define OPTIONS "<['red']|['blue']|['red','blue']|['gold']|['gold','red']|[]>"
#define OVERRIDE                                                                                   \
    "(1:(5:,'override':<'window'|'line'|'user_limit'|'lone_seats'|['window','line','user_limit']>" \
    "))"
#define CONDITION                                                                                  \
    "<'state':<'held'|['confirmed','waiting']>|'user':$U|'quantity':$2|'redeemed':<0|1>|'options'" \
    ":" OPTIONS ">"
#define NAMED ",'registration':$R(1:,'only_if':{" CONDITION "})"
#define TAKING                             \
    "(9:,'user':$U)(4:,'options':" OPTIONS \
    ")(1:,'data':{'n':$9})(1:,'wait':false)(1:,'priority':$2)" OVERRIDE
#define AMOUNT "(4:,'quantity':$4)|,'quantity':4,'min_quantity':$3"
#define LIMIT "<$3|$9|'unlimited'>"
#define TIME "<$T|$T|'never'>"
#define OPTION                                                                        \
    "<" LIMIT "|{'reserved':$3(5:,'reserved_until':" TIME ")}|{'max_per_user':" LIMIT \
    "}|{<'opens_at'|'closes_at'>:" TIME "}>"
#define SETTINGS                                                                   \
    "(3:,'waitlist':<true|true|false>)(2:,'max_per_user':<$3|$9|150|'unlimited'>)" \
    "(3:,'hold_seconds':$9,'offer_seconds':$9)(1:,'recount':<true|false|false>)"   \
    "(1:,<'opens_at'|'closes_at'|'changes_until'|'promote_until'>:" TIME ")"       \
    "(1:,'min_options':<0|0|0|1>)"                                                 \
    "(2:,'closes_at':'never')(2:,'entries_until':$T,'draw':<'auto'|'manual'>)"

static const char *const CREATIONS[] = {
    [KIND_PLACES] = "'op':'set_event','capacity':<$9|1$9|2$9|200|'unlimited'>" SETTINGS,
    [KIND_POOL] = "'op':'set_event','codes':true(2:,'case_sensitive':true)" SETTINGS,
    [KIND_HALL] = "'op':'set_event','seats':true(3:,'no_lone_seats':true)" SETTINGS,
};

static const char *const SUPPLIES[] = {
    [KIND_PLACES] =
        "'op':'restock'<,'<quantity|quantity|incoming>':<$4|$4|-$4>(2:,'options':['red'])"
        "(3:,'only_free':true)|,'<on_hand|arrived>':$9"
        "|,'on_shelf':<$9|1$9>(3:,'was_on_shelf':$9)>"
        "(3:,'skip_unchanged':true)(1:,'only_if':{'last_change':<$9|$9$9>})",
    [KIND_POOL] = "'op':'add_codes','codes':[$C,$C,$C,$C,$C,$C](2:,'expires_at':$T)",
    [KIND_HALL] = "'op':'add_seats',<'row':'<A|B|C|D|E|F|G|H|I|J|K|L>',<'from':1,'to':$6|'from':7,'"
                  "to':9>(3:,'option':'gold')"
                  "|'row':'<A|B|C|D>','from':1,'to':$5(3:,'option':'gold')|'after':$S,'labels':['$"
                  "6'(5:,'$9')]>",
};

static const char *const OWN_STEPS[] = {
    [KIND_PLACES] = "<'op':'<redeem|redeem|unredeem>'" NAMED
                    "(5:,'quantity':$2)|'op':'change'" NAMED ",'options':" OPTIONS ",'wait':true>",
    [KIND_POOL] = "<'op':'<register|hold>','code':$C" TAKING "|'op':'redeem','code':$C,'user':$U"
                  "|'op':'unredeem','code':$C"
                  "|'op':'cancel'" NAMED "<,'reuse':true|,'codes':[$C]>|'op':'change'" NAMED
                  ",'replace_codes':[$C]>",
    [KIND_HALL] =
        "<'op':'<register|hold>'<,'seats':[$S(5:,$S)]|,'quantity':$6,'together':false>" TAKING
        "|'op':'<cancel|change>'" NAMED ",'seats':[$S]"
        "|'op':'<redeem|redeem|unredeem>'" NAMED "|'op':'cancel','returned':false" NAMED
        "|'op':'block_seats','seats':[$S,$S](6:,'blocked':false)>",
};

static const char *const OWN_CHANGES[] = {
    [KIND_PLACES] =
        "'op':'set_event'(5:,'capacity':<$9|1$9|2$9>)(5:,'waitlist_order':'<strict|fill>')",
    [KIND_POOL] = "<'op':'void_codes','codes':[$C,$C]|'op':'get_code','code':$C|'op':'set_event','"
                  "codes_expire_at':<$T|'never'|'never'>>",
    [KIND_HALL] = "'op':'remove_seats','seats':[$S(3:,$S)]",
};

#define TAKE "'op':'<register|hold>'<" AMOUNT "|||>" TAKING
#define FOLLOW                                                                                   \
    "<'op':'confirm'(2:,'quantity':$2)(1:,'late':false)" OVERRIDE                                \
    "|'op':'confirm'(3:,'revive':true)|'op':'cancel'"                                            \
    "(4:,'<keep|quantity>':$2)|'op':'get_registration'|'op':'cancel','returned':true|'op':'"     \
    "release'|'op':'extend'"                                                                     \
    "(5:,'seconds':$9)|'op':'admit'"                                                             \
    "|'op':'change'<,'quantity':$4|,'add':$2|,'user':$U(5:,'data':{})|,'data':$9|,'new_ticket':" \
    "true|,'options':" OPTIONS "(6:,'wait':true)>" OVERRIDE ">" NAMED
#define SCAN                                                                                 \
    "<'op':'get_registration','registration':$R|'op':'<redeem|unredeem|get_registration>','" \
    "ticket':$K>"
#define DELIVERY \
    "'op':'restock','quantity':$4(3:,'options':['red'])(2:,'only_if':{'last_change':$9$9})"
#define FIRST_OPTIONS \
    "'op':'set_event','options':{'red':" LIMIT ",'blue':" LIMIT "}(7:,'waitlist':true)"
#define MANAGE                                                                                    \
    "<'op':'get_event'|'op':'cancel'(5:,'quantity':1),'returned':false" NAMED "|"                 \
    "'op':'get_registration'" NAMED "|'op':'set_event'" SETTINGS                                  \
    "|'op':'set_event',<'options':{'<red|blue|gold>':" OPTION "}|'options':{'<red|blue>':" OPTION \
    "}|'remove_options':['<red|gold>']>|'op':'draw','seed':'s$9'|'op':'erase','user':$U(5:,'"     \
    "<cancel|withdraw>':true)>"

#define LINE "(4:,'quantity':<$4|$4|0>)(3:,'options':" OPTIONS ")(1:,'data':{'n':$9})" OVERRIDE
#define LINE_NAME "'<a|a|b|c>'"
#define ORDER_GUARD                                                                            \
    "(1:,'only_if':{<'version':<0|$3>|'quantity':$3|'redeemed':0|'state':<'held'|['expired','" \
    "confirmed']>>})"
#define FOLLOW_ORDER                                                                              \
    "<'op':'confirm_order','version':<1|1|$3>(1:,'late':false)|'op':'confirm_order','version':$2" \
    "|'op':'<get_order|get_order|release_order>'|'op':'redeem_order'(6:,'lines':{" LINE_NAME      \
    ":$2})"                                                                                       \
    "|'op':'cancel_order'(7:,'lines':{" LINE_NAME ":$2})(5:,'returned':<true|false>)"             \
    "|'op':'set_order','lines':{},<'seconds':$9|'user':$U>>"

static const char *const OWN_LINES[] = {
    [KIND_PLACES] = ",'quantity':4,'min_quantity':$3",
    [KIND_POOL] = ",'code':$C(5:,'coupon':true)",
    [KIND_HALL] = "<,'seats':[$S(5:,$S)]|,'quantity':$4,'together':false>",
};

static int below(Requests *requests, int bound)
{
    return random_below(&requests->random, bound);
}

static void add_variable(Requests *requests, int event, char name)
{
    Buffer *json = &requests->json;
    List recent = requests->events[event].registrations;
    int first = below(requests, 1000), second = below(requests, 1000);
    if (name == 'T')
        buffer_add_number(json, requests->now_seconds - 5 + first % 40);
    else if (name == 'O')
        buffer_add_number(json, requests->now_seconds - 7 * DAY_SECONDS + 3 - first % 30);
    else if (name == 'U')
        buffer_format(json, "\"%c%d\"", second % 8 ? 'u' : 'U', first % requests->user_count);
    else if (name == 'C')
        buffer_format(json, "\"%c%d\"", second % 8 ? 'c' : 'C', first % 60);
    else if (name == 'S')
        buffer_format(json, "\"%c-%d\"", 'A' + first % 4, 1 + second % 5);
    else if (name == 'D')
        buffer_format(json, "\"o%d\"", (int)requests->made.count / 25 - first % (second % 3 + 1));
    else if (name == 'K')
        buffer_format(json, "\"#%d.%d\"", event,
                      requests->events[event].ticket_count - 1 - first % 4);
    else if (name == 'R' && recent.count)
        buffer_format(
            json, "\"%s\"",
            (char *)recent.items[recent.count - 1 -
                                 (uint32_t)(first % (second % 2 ? 6 : 40)) % recent.count]);
    else
        buffer_add_number(json, name == 'R' ? 0 : 1 + first % (name - '0'));
}

/* Gives the |, > or ) that ends the part which starts here. */
static const char *end_of_part(const char *pattern)
{
    for (int depth = 0; depth || !strchr("|>)", *pattern); pattern++)
        depth += (*pattern == '<' || *pattern == '(') - (*pattern == '>' || *pattern == ')');
    return pattern;
}

/* NOLINTNEXTLINE(misc-no-recursion): the patterns above bound it. */
static void add_pattern(Requests *requests, int event, const char *at)
{
    for (; !strchr("|>)", *at); at++) {
        if (*at == '$') {
            add_variable(requests, event, *++at);
        } else if (*at == '(') {
            if (below(requests, 10) < at[1] - '0')
                add_pattern(requests, event, at + 3);
            at = end_of_part(at + 1);
        } else if (*at == '<') {
            const char *chosen = NULL;
            for (int count = 1; *at != '>'; at = end_of_part(at + 1))
                chosen = below(requests, count++) ? chosen : at + 1;
            add_pattern(requests, event, chosen);
        } else {
            buffer_add_char(&requests->json, (char)(*at == '\'' ? '"' : *at));
        }
    }
}

static void add_part(Requests *requests, int event, const char *name, const char *pattern)
{
    Buffer *json = &requests->json;
    buffer_format(json, "\"event\":\"e%d\",", event);
    size_t start = json->length;
    add_pattern(requests, event, pattern);
    const char *part = buffer_text(json) + start;
    if (strstr(part, "\"register\"") || strstr(part, "\"hold\""))
        list_append(&requests->events[event].registrations, requests->arena, name);
}

static const char *step_pattern(Requests *requests, int event)
{
    if (!below(requests, 12))
        return SCAN;
    int roll = below(requests, 10);
    return roll < 4 ? TAKE : roll < 8 ? FOLLOW : OWN_STEPS[requests->events[event].kind];
}

static const char *lone_pattern(Requests *requests, int event)
{
    EventKind *kind = &requests->events[event].kind;
    int *setup_left = &requests->events[event].setup_left;
    if (*setup_left < 0) {
        *kind = (EventKind)(below(requests, 4) % 3);
        *setup_left = *kind == KIND_PLACES ? 1 : 2 + below(requests, 12);
        return CREATIONS[*kind];
    }
    if (*setup_left)
        return --*setup_left ? SUPPLIES[*kind] : FIRST_OPTIONS;
    int roll = below(requests, 200);
    if (roll == 0 && requests->has_endings) {
        *setup_left = -1;
        return "'op':'delete_event'(9:,'force':true)";
    }
    if (roll == 1 && requests->has_endings)
        return "'op':'cancel_event'";
    if (roll >= 195 && requests->has_archives)
        return "'op':'archive','before':$O(5:,'sales':true)";
    return roll < 10   ? SUPPLIES[*kind]
           : roll < 16 ? OWN_CHANGES[*kind]
           : roll < 36 ? MANAGE
                       : step_pattern(requests, event);
}

/* A write-off comes first or not at all, so that the auditor can tell it from overselling. */
/* NOLINTNEXTLINE(misc-no-recursion): it stops at the third level. */
static void add_steps(Requests *requests, const char *id, int level)
{
    static const char *const OPS[] = {"'op':'all'", "'op':'all'", "'op':'any'",
                                      "'op':'any','quantity':<$3|$9|120>"};
    int op = below(requests, COUNT_OF(OPS));
    bool splits = op == COUNT_OF(OPS) - 1;
    add_pattern(requests, 0, OPS[op]);
    buffer_add(&requests->json, ",\"steps\":[");
    for (int step = 1, count = 1 + below(requests, 3); step <= count; step++) {
        int event = below(requests, EVENT_COUNT);
        const char *name = arena_format(requests->arena, "%s.%d", id, step);
        buffer_add(&requests->json, step > 1 ? ",{" : "{");
        if (splits)
            add_part(requests, event, name, "'op':'<register|hold>'" TAKING);
        else if (level < 3 && !below(requests, 4))
            add_steps(requests, name, level + 1);
        else if (level == 1 && step == 1 && !below(requests, 5))
            add_part(requests, event, name, SUPPLIES[KIND_PLACES]);
        else if (requests->events[event].kind == KIND_PLACES && !below(requests, 12))
            add_part(requests, event, name, DELIVERY);
        else
            add_part(requests, event, name, step_pattern(requests, event));
        buffer_add_char(&requests->json, '}');
    }
    buffer_add_char(&requests->json, ']');
}

static void add_line(Requests *requests, const char *id, int number)
{
    int event = below(requests, EVENT_COUNT);
    bool is_split = !below(requests, 4);
    int other = (event + 1 + below(requests, EVENT_COUNT - 1)) % EVENT_COUNT;
    buffer_format(&requests->json,
                  is_split ? "{\"events\":[\"e%d\",\"e%d\"]" : "{\"event\":\"e%d\"", event, other);
    bool is_own = !is_split && !below(requests, 4);
    add_pattern(requests, event, is_own ? OWN_LINES[requests->events[event].kind] : LINE);
    buffer_add_char(&requests->json, '}');
    list_append(&requests->events[event].registrations, requests->arena,
                arena_format(requests->arena, "%s.%d.1", id, number));
}

static void add_order_request(Requests *requests, const char *id)
{
    add_pattern(requests, 0, "'order':$D" ORDER_GUARD ",");
    if (below(requests, 10) < 6) {
        add_pattern(requests, 0, FOLLOW_ORDER);
        return;
    }
    add_pattern(
        requests, 0,
        "'op':'set_order'(6:,'user':<'u0'|'u0'|$U>)(3:,'seconds':$9)(1:,'dry_run':true),'lines':{");
    int first = below(requests, 4) ? 0 : 1;
    for (int line = 0, count = 1 + below(requests, 2); line < count; line++) {
        buffer_format(&requests->json, "%s\"%c\":", line ? "," : "", 'a' + first + line);
        add_line(requests, id, line + 1);
    }
    buffer_add_char(&requests->json, '}');
}

/* Now and then an earlier one. An archive forgets a cart in all of its events, and requests for
 * other events are decided before or after that as it happens. So a run with archives gives a
 * cart's id to no other request. */
static const char *choose_id(Requests *requests)
{
    int made = (int)requests->made.count;
    int number = made && !below(requests, 100) ? below(requests, made) : made;
    const char *cart = arena_format(requests->arena, "{\"id\":\"r%d\",\"op\":\"a", number);
    EACH (const char, json, number < made && requests->has_archives ? requests->made : (List){0})
        if (text_starts_with(json, cart))
            number = made;
    return arena_format(requests->arena, "r%d", number);
}

const char *requests_next(Requests *requests, int64_t now_ms)
{
    int made = (int)requests->made.count;
    if (made && random_percent(&requests->random, 6))
        return requests->made.items[made - 1 - below(requests, MIN_OF(made, 60))];
    const char *id = choose_id(requests);
    int event = below(requests, EVENT_COUNT);
    requests->now_seconds = now_ms / 1000;
    buffer_clear(&requests->json);
    buffer_format(&requests->json, "{\"id\":\"%s\",", id);
    bool is_set_up = !requests->events[event].setup_left;
    bool is_for_order = is_set_up && !below(requests, 5);
    if (is_for_order)
        add_order_request(requests, id);
    else if (is_set_up && !below(requests, 6))
        add_steps(requests, id, 1);
    else
        add_part(requests, event, id, lone_pattern(requests, event));
    if (is_set_up && !is_for_order && !requests->events[event].setup_left)
        add_pattern(requests, event, "(1:(6:,'dry_run':true))");
    add_pattern(requests, event, "(1:(2:,'deadline':$T))}");
    list_append(&requests->made, requests->arena,
                arena_copy_text(requests->arena, buffer_text(&requests->json)));
    return list_last(requests->made);
}

void requests_init(Requests *requests, Arena *arena, uint64_t seed)
{
    static const int USER_COUNTS[] = {1, 3, 8, 8, 40, 40};
    *requests = (Requests){{seed}, arena};
    requests->user_count = USER_COUNTS[below(requests, COUNT_OF(USER_COUNTS))];
    requests->has_endings = !below(requests, 3);
    requests->has_archives = below(requests, 3);
    for (int event = 0; event < EVENT_COUNT; event++)
        requests->events[event].setup_left = -1;
}

void requests_free(Requests *requests)
{
    buffer_free(&requests->json);
}
