#include "auditor.h"

#include <stdlib.h>

#include "rules/kinds/codes/codes.h"
#include "rules/kinds/seats/seats.h"
#include "rules/line/lanes.h"
#include "rules/places/timers.h"
#include "rules/places/user_totals.h"

#define IN(state) (1 << STATE_##state)
#define TAKING (IN(CONFIRMED) | IN(HELD))
#define LIVE (TAKING | IN(WAITING) | IN(ENTERED))

/* Among states: an option that is only wished for counts too. */
#define OR_WISHED IN(NONE)

#define CHECK(condition)       \
    do {                       \
        if (!(condition))      \
            return #condition; \
    } while (0)

/* The simulator's options are such that none is part of another. */
static bool has_option(const char *options, const char *option)
{
    return !option || (options && strstr(options, option));
}

static bool is_in(const RegistrationRow *r, int states)
{
    return states >> r->state & 1;
}

static int64_t places(List registrations, int states, const char *option, const char *user)
{
    int64_t sum = 0;
    EACH (const RegistrationRow, r, registrations)
        if (is_in(r, states) &&
            (has_option(r->options, option) ||
             (states & OR_WISHED && has_option(r->wants, option))) &&
            (!user || (r->user_key && !strcmp(r->user_key, user))))
            sum += r->quantity;
    return sum;
}

static int64_t redeemed_places(List registrations)
{
    int64_t sum = 0;
    EACH (const RegistrationRow, r, registrations)
        if (r->state == STATE_CONFIRMED)
            sum += MIN_OF(r->redeemed, r->quantity);
    return sum;
}

static const char *audit_tallies(const StoredEvent *event, const EventRow *row, List all)
{
    CHECK(row->tally.confirmed == places(all, IN(CONFIRMED), NULL, NULL) + event->removed_sales);
    CHECK(row->tally.archived == event->removed_sales);
    CHECK(row->tally.held == places(all, IN(HELD), NULL, NULL));
    CHECK(row->redeemed == redeemed_places(all) + event->removed_redeemed);
    CHECK(row->withheld >= 0);
    CHECK(row->incoming >= 0 && (!row->incoming || row->incoming <= row->settings.capacity));
    CHECK(row->option_count == event->tables[TABLE_OPTIONS].count);
    CHECK(row->user_totals == event->tables[TABLE_USER_TOTALS].count);
    EACH (const OptionRow, option, event->tables[TABLE_OPTIONS]) {
        CHECK(option->tally.confirmed ==
              places(all, IN(CONFIRMED), option->name, NULL) + option->tally.archived);
        CHECK(option->tally.held == places(all, IN(HELD), option->name, NULL));
    }
    EACH (const UserTotalRow, total, event->tables[TABLE_USER_TOTALS])
        CHECK(total->places == places(all, LIVE, NULL, total->user_key));
    return NULL;
}

static const char *audit_line(const StoredEvent *event, const EventRow *row, List all)
{
    int64_t waiting = 0, wishes = 0, entered = 0;
    EACH (const RegistrationRow, r, all) {
        waiting += r->state == STATE_WAITING;
        wishes += r->wants != NULL;
        entered += r->state == STATE_ENTERED;
        if (r->state != STATE_WAITING && !r->wants)
            continue;
        const WaiterRow *waiter =
            stored_event_find(event, TABLE_WAITERS, &(WaiterRow){r->turn ? r->turn : r->seq});
        CHECK(waiter);
        const LaneRow *lane = stored_event_find(event, TABLE_LANES, &(LaneRow){waiter->lane});
        CHECK(lane && lane->quantity == r->quantity && lane->head_turn <= waiter->turn);
    }
    CHECK(row->waiting == waiting && row->wishes == wishes && row->entered == entered);
    CHECK(event->tables[TABLE_WAITERS].count == waiting + wishes);
    EACH (const LaneRow, lane, event->tables[TABLE_LANES]) {
        const WaiterRow *head =
            stored_event_find(event, TABLE_WAITERS, &(WaiterRow){lane->head_turn});
        CHECK(head && head->lane == lane->number);
    }
    return NULL;
}

static const char *audit_holds(const StoredEvent *event, const EventRow *row, List all)
{
    EACH (const RegistrationRow, r, all) {
        if (r->state != STATE_HELD)
            continue;
        bool has_timer = false;
        EACH (const TimerRow, timer, event->tables[TABLE_TIMERS])
            has_timer |=
                timer->due_ms == r->expires_ms && timer->first <= r->seq && r->seq <= timer->last;
        CHECK(has_timer && row->next_timer_ms != NONE && row->next_timer_ms <= r->expires_ms);
        CHECK(row->due_ms != NONE);
    }
    return NULL;
}

static bool next_number(const char **list, int64_t *number)
{
    if (!*list || !**list)
        return false;
    char *end;
    *number = strtoll(*list, &end, 10);
    *list = end + (*end == ',');
    return true;
}

static const char *audit_codes(const StoredEvent *event, const EventRow *row, List all)
{
    int64_t counts[CODE_EXPIRED + 1] = {0}, returned = 0;
    EACH (const CodeRow, code, event->tables[TABLE_CODES]) {
        counts[code->state]++;
        returned += code->state == CODE_FREE && code->ordinal <= row->codes_used_to;
    }
    CHECK(counts[CODE_ISSUED] + counts[CODE_REDEEMED] == row->tally.confirmed);
    CHECK(counts[CODE_HELD] == row->held_codes);
    CHECK(row->settings.capacity == row->tally.confirmed + counts[CODE_FREE] + counts[CODE_HELD]);
    CHECK(returned == row->returned_codes && returned == event->tables[TABLE_RETURNED_CODES].count);
    EACH (const RegistrationRow, r, all) {
        int64_t count = 0, ordinal;
        for (const char *rest = r->codes; is_in(r, TAKING) && next_number(&rest, &ordinal);
             count++) {
            const CodeRow *code = stored_event_find(event, TABLE_CODES, &(CodeRow){ordinal});
            CHECK(code->registration_seq == r->seq && code->state != CODE_FREE);
        }
        CHECK(r->state != STATE_CONFIRMED || count == r->quantity);
    }
    return NULL;
}

static int64_t count_seats(const StoredEvent *event, const char *option, const char *states)
{
    int64_t count = 0;
    EACH (const RunRow, run, event->tables[TABLE_RUNS])
        for (const char *state = run->states; *state; state++)
            count += has_option(run->option_name, option) && strchr(states, *state);
    return count;
}

/* Every seat has one name, and no hole has any. */
static const char *audit_plan(const StoredEvent *event, const EventRow *row)
{
    CHECK(row->seat_count == count_seats(event, NULL, ".x#"));
    CHECK(row->seat_count == event->tables[TABLE_SEATS].count);
    CHECK(row->settings.capacity == count_seats(event, NULL, ".x"));
    EACH (const OptionRow, option, event->tables[TABLE_OPTIONS]) {
        CHECK(option->class_size == count_seats(event, option->name, ".x#"));
        CHECK(!option->class_size ||
              option->settings.capacity == count_seats(event, option->name, ".x"));
    }
    EACH (const SeatRow, seat, event->tables[TABLE_SEATS]) {
        const RunRow *run = stored_event_find(event, TABLE_RUNS, &(RunRow){seat->number / 1000});
        CHECK(run && seat->number % 1000 < (int64_t)strlen(run->states) &&
              run->states[seat->number % 1000] != '_');
        const char *label = run->labels;
        for (int64_t before = seat->number % 1000; before; before--)
            label += strcspn(label, "\t") + 1;
        const char *own_label = seat->name + strlen(run->row_name) + 1;
        CHECK(strlen(own_label) == strcspn(label, "\t") &&
              !strncmp(own_label, label, strlen(own_label)));
    }
    return NULL;
}

static const char *audit_seats(const StoredEvent *event, const EventRow *row, List all)
{
    int64_t taken = count_seats(event, NULL, "x");
    CHECK(taken == places(all, TAKING, NULL, NULL));
    CHECK(taken == event->tables[TABLE_TAKEN_SEATS].count);
    EACH (const RegistrationRow, r, all) {
        int64_t count = 0, seat;
        for (const char *rest = r->seats; is_in(r, TAKING) && next_number(&rest, &seat); count++) {
            const TakenSeatRow *holder = stored_event_find(event, TABLE_TAKEN_SEATS, &seat);
            const RunRow *run = stored_event_find(event, TABLE_RUNS, &(RunRow){seat / 1000});
            CHECK(holder && holder->registration_seq == r->seq && run->states[seat % 1000] == 'x');
            CHECK(has_option(r->options, run->option_name));
        }
        CHECK(!is_in(r, TAKING) || count == r->quantity);
    }
    return audit_plan(event, row);
}

/* The simulator's ids have no dot, so the dots in a name are the depth of the step that made it. */
static const char *audit_names(List all)
{
    EACH (const RegistrationRow, r, all) {
        int64_t depth = 0;
        for (const char *dot = r->name; (dot = strchr(dot, '.')); dot++)
            depth++;
        CHECK(depth ? r->fingerprint == (depth == 1 ? NONE : -depth) : r->fingerprint >= 0);
    }
    return NULL;
}

const char *audit_rows(const StoredEvent *event)
{
    const EventRow *row = stored_event_row(event);
    List all = event->tables[TABLE_REGISTRATIONS];
    const char *fault = audit_tallies(event, row, all);
    if (!fault)
        fault = audit_line(event, row, all);
    if (!fault)
        fault = audit_holds(event, row, all);
    if (!fault)
        fault = audit_names(all);
    if (!fault && row->settings.codes)
        fault = audit_codes(event, row, all);
    return !fault && row->settings.seats ? audit_seats(event, row, all) : fault;
}

static bool is_within(int64_t limit, List before, List after, int states, const char *option,
                      const char *user)
{
    int64_t now = limit == NONE ? 0 : places(after, states, option, user);
    return limit == NONE || now <= limit || now <= places(before, states, option, user);
}

static int64_t less_archived(int64_t capacity, Tally tally)
{
    return capacity == NONE ? NONE : capacity - tally.archived;
}

const char *audit_limits(const StoredEvent *event, List before, bool limits_users)
{
    const EventSettings *settings = &stored_event_row(event)->settings;
    List after = event->tables[TABLE_REGISTRATIONS];
    CHECK(is_within(less_archived(settings->capacity, stored_event_row(event)->tally), before,
                    after, TAKING, NULL, NULL));
    EACH (const OptionRow, option, event->tables[TABLE_OPTIONS])
        CHECK(is_within(less_archived(option->settings.capacity, option->tally), before, after,
                        TAKING, option->name, NULL));
    EACH (const RegistrationRow, r, limits_users ? after : (List){0}) {
        if (!r->user_key || (r_index < before.count && r == before.items[r_index]))
            continue;
        CHECK(is_within(settings->max_per_user, before, after, LIVE, NULL, r->user_key));
        EACH (const OptionRow, option, event->tables[TABLE_OPTIONS])
            CHECK(is_within(option->settings.max_per_user, before, after, LIVE | OR_WISHED,
                            option->name, r->user_key));
    }
    return NULL;
}
