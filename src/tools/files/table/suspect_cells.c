#include "files/table/suspect_cells.h"

#include "base/memory.h"

#define MONTH "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
#define EXPONENT "-?[0-9]([.,][0-9]+)?[Ee][+-][0-9]+"
#define WHOLE_FLOAT "[0-9]+\\.00?"
#define FORMULA_ERROR "#(NAME\\?|REF!|VALUE!|NUM!|DIV/0!|N/A|##+)"
#define DATE \
    "[0-9]{1,2}-" MONTH "(-[0-9]{2,4})?|" MONTH "-[0-9]{2}|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2,4}"
#define GROUPED(mark, decimal_mark) "[1-9][0-9]{0,2}(" mark "[0-9]{3})+(" decimal_mark "00?)?"
#define CODE_WORD "(code|key|coupon|voucher|licen[cs]e|serial|token|pin)s?"

static const struct {
    const char *text;
    int flags;
} PATTERNS[SUSPECT_COUNT] = {
    [SUSPECT_MANGLED] = {"^(" EXPONENT "|" WHOLE_FLOAT "|" FORMULA_ERROR "|" DATE ")$"},
    [SUSPECT_HEADING] = {"^([^0-9]*[ _|]|promo|coupon|voucher|licen[cs]e)?" CODE_WORD
                         "([ _|:*(][^0-9]*)?$",
                         REG_ICASE},
    [SUSPECT_SUMMARY] = {"^((grand |sub)?totals?|sum)([: ].*)?$", REG_ICASE},
    [SUSPECT_ONE_GROUP] = {"^[-+]?[0-9]{1,3}[.,][0-9]{3}$"},
    [SUSPECT_WHOLE_NUMBER] = {"^[-+]?([0-9]+([.,](00?|0{4,}))?|" GROUPED(",", "\\.") "|" GROUPED(
        "\\.", ",") "|" GROUPED("( |'|\u2019|\u00A0|\u202F)", "[.,]") ")$"},
    [SUSPECT_LOCAL_DATE] = {"^[0-9]{1,2}[-/.] ?[0-9]{1,2}[-/.] ?[0-9]{2}"},
    [SUSPECT_DAY_NUMBER] = {"^[0-9]{5}([.,][0-9]+)?$"},
    [SUSPECT_RANGE] = {"[0-9] *( |-|\u2013|\\.\\.|to|/|\\|) *[0-9]"},
    [SUSPECT_EXPONENT] = {"^[-+]?[0-9]+([.,][0-9]+)?[Ee][-+]?0?[0-9]{1,2}$"},
    [SUSPECT_PLACEHOLDER] = {"^(None|NONE|none|NULL|null|N/A|n/a|NaN|undefined|\\\\N)$"},
    [SUSPECT_UNWANTED] = {"^(held|issued|redeemed|void|expired|waiting|entered|cancell?ed|declined|"
                          "refunded|used|inactive|disabled|false|no|0)$"},
    [SUSPECT_STATUS] = {"status($|[^a-z])|^(is[ _]?)?active\\??$|^rsvp$"},
    [SUSPECT_STATE] = {"(^|[^a-z])state$"},
    [SUSPECT_UNAVAILABLE] = {"unavailable|not.available|damaged|quarantine"},
    [SUSPECT_SOLD] = {"(^|[^a-z])(committed|reserved|allocated|unfulfilled|unshipped)"},
    [SUSPECT_FOR_SALE] = {"(^|[^a-z])(available|sell?able|saleable|free to)"},
    [SUSPECT_ON_SHELF] = {"on.?hand|in.?stock|stocked|physical"},
    [SUSPECT_INCOMING] = {"incoming|on.order"},
};

void suspects_init(Suspects *suspects)
{
    for (int i = 0; i < SUSPECT_COUNT; i++)
        REQUIRE(regcomp(&suspects->patterns[i], PATTERNS[i].text,
                        REG_EXTENDED | REG_NOSUB | PATTERNS[i].flags) == 0);
}

bool suspects_match(const Suspects *suspects, Suspect suspect, const char *cell)
{
    return regexec(&suspects->patterns[suspect], cell, 0, NULL, 0) == 0;
}

Suspect suspects_read_heading(const Suspects *suspects, const char *column)
{
    Suspect meaning = SUSPECT_STATUS;
    while (meaning < SUSPECT_COUNT && !suspects_match(suspects, meaning, column))
        meaning++;
    return meaning;
}

void suspects_free(Suspects *suspects)
{
    for (int i = 0; i < SUSPECT_COUNT; i++)
        regfree(&suspects->patterns[i]);
}
