/* Fingerprints are stored. If one below changes, a retry that crosses an upgrade is answered
 * id_conflict: mend the code, never the number. */
#include "desk.h"

#include <inttypes.h>

static const struct {
    int64_t fingerprint;
    const char *request;
    const char *respelled;
} GOLDEN[] = {
    {0x2034697c1624d857, "'op':'register'",
     "'quantity':'1','min_quantity':1,'wait':1,'options':{},'deadline':5"},
    {0x670731c58c609a6c, "'user':'Zo\\u00eb'", "'user':' ZOE\\u0308 '"},
    {0xa2a174fde7adb0e,
     "'op':'hold','quantity':3,'min_quantity':2,'seconds':9,'wait':false,'options':['a','7']",
     "'options':[7,'a','a'],'wait':'0','seconds':9.0,'min_quantity':2,'quantity':3,'op':'hold'"},
    {0x714e417c8f0a9375, "'data':{'a':[1,2.5,null,true,false],'b':{'c':'\\u00e9\\u0000'}}",
     "'data':{'b':{'c':'\xc3\xa9\\u0000'}, 'a':[1.0,25e-1,null,true,false]}"},
    {0x4b1db72f262995f8, "'op':'confirm','registration':'7'",
     "'op':'confirm','registration':7,'late':true"},
    {0x3cd89ee53f825b9e, "'op':'confirm','registration':'r','quantity':1,'late':false"},
    {0x42a1b8132052a016, "'op':'extend','registration':'r','seconds':600"},
    {0x43027f4665235530, "'op':'release','registration':'r'"},
    {0x2a59f5d00e5cae02, "'op':'cancel','registration':'r'",
     "'op':'cancel','registration':'r','keep':0"},
    {0x11daac72071f8376, "'op':'cancel','registration':'r','keep':2"},
    {0x78ed9f6d000be40b, "'op':'restock','quantity':-4,'producer':'p'"},
    {0x16d6f411f5f2b644, "'op':'add_codes','codes':['a','B']",
     "'op':'add_codes','codes':['A ','b']"},
    {0x75573eb1f62f2fdb, "'op':'redeem','code':'a','user':'u'",
     "'op':'redeem','code':'A','user':'U'"},
    {0x2a4c5e415d1843e0,
     "'op':'set_event','capacity':0,'opens_at':1,'options':{'a':1,'b':'unlimited'}",
     "'op':'set_event','options':{'b':'unlimited','a':'1'},'capacity':0,"
     "'opens_at':'1970-01-01T00:00:01Z'"},
    {0x5660957ef0765b75,
     "'op':'set_event','max_per_user':'unlimited','closes_at':'never','codes_expire_at':9,"
     "'hold_seconds':1,'offer_seconds':2,'waitlist':true,'waitlist_order':'fill','codes':true,"
     "'case_sensitive':false,'recount':true"},
    {0x3daaa8e0ef50564f, "'op':'cancel','registration':'r','only_if':{'state':'held','user':'u'}",
     "'op':'cancel','registration':'r','only_if':{'user':'U','redeemed':null,'state':['held']}"},
    {0x14b6f5628544d460,
     "'op':'cancel','registration':'r','quantity':1,'only_if':{'quantity':2,'redeemed':0,'options':"
     "['a','b']}",
     "'op':'cancel','registration':'r','only_if':{'options':['b','a'],'redeemed':'0','quantity':2},"
     "'quantity':1"},
    {0x326e116974cef54b, "'op':'archive','before':'2020-01-01T00:00:00Z','sales':true"},
    {0x262aa91aeed90f45, "'op':'erase','user':'u','withdraw':true"},
    {0x1d9cc475b7f64d, "'op':'remove_seats','seats':['A-1','A-2']",
     "'op':'remove_seats','seats':['A-2','A-1']"},
    {0x3c10217863716007, "'op':'add_seats','after':'A-1','labels':['2']"},
    {0x2126ea19f60f9c95, "'seats':'A-1','override':'lone_seats'"},
    {0x49dc263cb37d4849, "'op':'change','registration':'r','add':1"},
    {0x303642cfa95ef20d, "'op':'unredeem','code':'a'", "'op':'unredeem','code':'A'"},
    {0x4242ea6eec46c5fc,
     "'op':'restock','on_shelf':0,'skip_unchanged':true,'only_if':{'last_change':0}"},
    {0x3a30dcf46628d4c5,
     "'op':'all','steps':[{'event':'e'},{'op':'cancel','event':'f','registration':'r'}]"},
    {0x59a5515a60964f25, "'op':'any','steps':[{'event':'e'},{'event':'f'}]"},
    {0x6f8cefa5c3e1bf74,
     "'op':'all','steps':[{'op':'any','quantity':2,'steps':[{'event':'e','user':'u'}]},{'event':'f'"
     "}]",
     "'op':'all','steps':[{'steps':[{'op':'register','event':'e','user':'U'}],'quantity':'2','op':'"
     "any'},{'event':'f'}]"},
};

static void expect_fingerprint(Desk *desk, const char *request, int64_t expected)
{
    const Parsed *parsed = desk_parse(desk, request);
    assert_null(parsed->refusal);
    Batch batch;
    batch_init(&batch, "test");
    int64_t fingerprint = decide_fingerprint(&batch.context, batch_add(&batch, &parsed->request));
    batch_free(&batch);
    if (fingerprint != expected)
        fail_msg("%s has the fingerprint %#" PRIx64, request, (uint64_t)fingerprint);
}

static void fingerprints_never_change(void **state)
{
    for (size_t i = 0; i < COUNT_OF(GOLDEN); i++) {
        expect_fingerprint(*state, GOLDEN[i].request, GOLDEN[i].fingerprint);
        if (GOLDEN[i].respelled)
            expect_fingerprint(*state, GOLDEN[i].respelled, GOLDEN[i].fingerprint);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {DESK_TEST(fingerprints_never_change)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
