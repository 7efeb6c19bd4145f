/* An event's own row. A transaction reads it as it locks it, so it has no query here. */
#include "rules/ids/id_filter.h"
#include "rules/ids/requests.h"
#include "store/tables/table.h"

#define AT(member) offsetof(EventRow, member)

static const Column COLUMNS[] = {
    {"name", AT(name), TEXT},
    {"queue", AT(queue), TEXT},
    {"capacity", AT(settings.capacity), NUMBER, DEFAULT(NONE)},
    {"max_per_user", AT(settings.max_per_user), NUMBER, DEFAULT(NONE)},
    {"opens_ms", AT(settings.opens_ms), NUMBER, DEFAULT(NONE)},
    {"closes_ms", AT(settings.closes_ms), NUMBER, DEFAULT(NONE)},
    {"codes_expire_ms", AT(settings.codes_expire_ms), NUMBER, DEFAULT(NONE)},
    {"hold_seconds", AT(settings.hold_seconds), NUMBER, DEFAULT(600)},
    {"offer_seconds", AT(settings.offer_seconds), NUMBER, DEFAULT(DAY_SECONDS)},
    {"waitlist", AT(settings.waitlist), NUMBER, DEFAULT(false)},
    {"waitlist_fill", AT(settings.waitlist_fill), NUMBER, DEFAULT(false)},
    {"codes", AT(settings.codes), NUMBER, DEFAULT(false)},
    {"case_sensitive", AT(settings.case_sensitive), NUMBER, DEFAULT(false)},
    {"recount", AT(settings.recount), NUMBER, DEFAULT(false)},
    {"changes_until_ms", AT(settings.changes_until_ms), NUMBER, DEFAULT(NONE)},
    {"promote_until_ms", AT(settings.promote_until_ms), NUMBER, DEFAULT(NONE)},
    {"entries_until_ms", AT(settings.entries_until_ms), NUMBER, DEFAULT(NONE)},
    {"draw_manual", AT(settings.draw_manual), NUMBER, DEFAULT(false)},
    {"seats", AT(settings.seats), NUMBER, DEFAULT(false)},
    {"no_lone_seats", AT(settings.no_lone_seats), NUMBER, DEFAULT(false)},
    {"min_options", AT(settings.min_options), NUMBER, DEFAULT(0)},
    {"confirmed", AT(tally.confirmed), NUMBER, DEFAULT(0)},
    {"held", AT(tally.held), NUMBER, DEFAULT(0)},
    {"redeemed", AT(redeemed), NUMBER, DEFAULT(0)},
    {"incoming", AT(incoming), NUMBER, DEFAULT(0)},
    {"goods_missing", AT(goods_missing), NUMBER, DEFAULT(false)},
    {"withheld", AT(withheld), NUMBER, DEFAULT(0)},
    {"archived", AT(tally.archived), NUMBER, DEFAULT(0)},
    {"archived_redeemed", AT(archived_redeemed), NUMBER, DEFAULT(0)},
    {"waiting", AT(waiting), NUMBER, DEFAULT(0)},
    {"wishes", AT(wishes), NUMBER, DEFAULT(0)},
    {"entered", AT(entered), NUMBER, DEFAULT(0)},
    {"option_count", AT(option_count), NUMBER, DEFAULT(0)},
    {"held_codes", AT(held_codes), NUMBER, DEFAULT(0)},
    {"returned_codes", AT(returned_codes), NUMBER, DEFAULT(0)},
    {"seat_count", AT(seat_count), NUMBER, DEFAULT(0)},
    {"run_count", AT(run_count), NUMBER, DEFAULT(0)},
    {"user_totals", AT(user_totals), NUMBER, DEFAULT(0)},
    {"version", AT(version), NUMBER, DEFAULT(0)},
    {"last_seq", AT(last_seq), NUMBER, DEFAULT(0)},
    {"last_notice", AT(last_notice), NUMBER, DEFAULT(0)},
    {"last_change", AT(last_change), NUMBER, DEFAULT(0)},
    {"last_code", AT(last_code), NUMBER, DEFAULT(0)},
    {"codes_used_to", AT(codes_used_to), NUMBER, DEFAULT(0)},
    {"kinds_of_ids", AT(kinds_of_ids), NUMBER, DEFAULT(ALL_KINDS_OF_IDS)},
    {"next_timer_ms", AT(next_timer_ms), NUMBER, DEFAULT(NONE)},
    {"next_code_timer_ms", AT(next_code_timer_ms), NUMBER, DEFAULT(NONE)},
    {"due_ms", AT(due_ms), NUMBER, DEFAULT(NONE)},
    {"cancelled", AT(cancelled), NUMBER, DEFAULT(false)},
    {"has_operation", AT(has_operation), NUMBER, DEFAULT(false)},
    {"lottery_stage", AT(lottery_stage), NUMBER, DEFAULT(0)},
    {"old_ids_until_ms", AT(old_ids_until_ms), NUMBER, DEFAULT(NONE)},
    {"archived_before_ms", AT(archived_before_ms), NUMBER, DEFAULT(0)},
    {"ticket_key_1", AT(ticket_key[0]), NUMBER_ZERO_IF_NULL},
    {"ticket_key_2", AT(ticket_key[1]), NUMBER_ZERO_IF_NULL},
};

_Static_assert(sizeof(EventRow) <= COUNT_OF(COLUMNS) * sizeof(int64_t), "every member is a column");

static const Shape SHAPE = {ARRAY(COLUMNS)};

const Table EVENTS_TABLE = {"headcount_events", &SHAPE, 1, .event_column = "id", .is_locked = true};
