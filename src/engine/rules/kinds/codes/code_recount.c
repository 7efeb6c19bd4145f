#include "rules/kinds/codes/code_recount.h"

#include "rules/changes.h"
#include "rules/places/recount.h"

/* The sums of NEED_CODE_COUNTS. */
enum {
    FREE,
    HANDED_OUT,
    HELD,
    RETURNED
};

typedef struct CodeRecount {
    const Need *page;
    SumsRow counted;
} CodeRecount;

bool code_recount_need(Context *context, Event *event)
{
    CodeRecount *recount = EVENT_PART(event, code_recount);
    Need need = {NEED_CODE_COUNTS, .event = event, .receive = recount_receive_sums,
                 .owner = &recount->counted, .number = event->stored->codes_used_to};
    return recount_need_range(context, &recount->page, need, event->stored->last_code);
}

/* A code whose registration is gone may have been shown to a buyer, so it is voided, not freed. */
void code_recount_apply(Context *context, Event *event)
{
    EventRow *row = &event->row;
    int64_t *sums = event->code_recount->counted.sums;
    recount_mend(event, "capacity", NULL, &row->settings.capacity,
                 row->tally.confirmed + sums[FREE] + sums[HELD]);
    recount_mend(event, "held codes", NULL, &row->held_codes, sums[HELD]);
    recount_mend(event, "returned codes", NULL, &row->returned_codes, sums[RETURNED]);
    if (recount_mend(event, "codes handed out", NULL, &sums[HANDED_OUT], row->tally.confirmed))
        changes_write(context, (Write){TABLE_CODES, WRITE_MEND, event});
}
