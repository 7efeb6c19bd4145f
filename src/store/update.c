#include "store/update.h"

#include "rules/registration.h"
#include "store/sql/lookup.h"
#include "store/sql/text.h"

#define LEAST_RUN 8

typedef bool Continues(const void *previous, const void *row);
typedef void RunWriter(Statements *statements, const Event *event, List run);

static void write_runs(Statements *statements, const Event *event, List rows, Continues *continues,
                       RunWriter *write)
{
    for (uint32_t start = 0, end; start < rows.count; start = end) {
        for (end = start + 1; end < rows.count && end - start < LOOKUP_KEYS; end++)
            if (!continues(rows.items[end - 1], rows.items[end]))
                break;
        if (end - start >= LEAST_RUN)
            write(statements, event, (List){rows.items + start, end - start});
    }
}

/* NONE if it stays as it is. */
static int64_t new_expiry_ms(const Registration *r)
{
    return r->expires_ms == r->stored_expires_ms ? NONE : r->expires_ms;
}

static int compare_change(const Registration *a, const Registration *b)
{
    if (a->state != b->state)
        return COMPARE(a->state, b->state);
    if (a->quantity != b->quantity)
        return COMPARE(a->quantity, b->quantity);
    return COMPARE(new_expiry_ms(a), new_expiry_ms(b));
}

static int compare_change_then_age(const void *a, const void *b)
{
    int order = compare_change(*(const Registration *const *)a, *(const Registration *const *)b);
    return order ? order : registration_compare_age(a, b);
}

static bool changes_alike(const void *previous, const void *row)
{
    return compare_change(previous, row) == 0;
}

static void write_registrations(Statements *statements, const Event *event, List run)
{
    const Registration *first = run.items[0];
    sql_add(&statements->sql,
            "UPDATE headcount_registrations FORCE INDEX(PRIMARY) SET state=?i,quantity=?n",
            first->state, first->quantity);
    if (new_expiry_ms(first) != NONE)
        sql_add(&statements->sql, ",expires_ms=?n", first->expires_ms);
    sql_add(&statements->sql, " WHERE event_id=?n AND seq IN (", event->id);
    EACH (Registration, registration, run) {
        sql_add(&statements->sql, registration_index ? ",?n" : "?n", registration->seq);
        registration->changed = false;
    }
    statements_add(statements, ")");
}

static bool is_next_code_alike(const void *previous, const void *row)
{
    const Code *a = previous;
    const Code *b = row;
    return a->ordinal + 1 == b->ordinal && a->state == b->state && a->redeemed_ms == b->redeemed_ms;
}

static void write_codes(Statements *statements, const Event *event, List run)
{
    const Code *first = run.items[0];
    sql_add(&statements->sql,
            "UPDATE headcount_codes FORCE INDEX(PRIMARY) SET state=?i,redeemed_ms=?n,"
            "registration_seq=ELT(ordinal-?n",
            first->state, first->redeemed_ms, first->ordinal - 1);
    EACH (Code, code, run) {
        sql_add(&statements->sql, ",?n", code->registration_seq);
        code->changed = false;
    }
    /* Without the limit it would also lock the row after the range, which may be another event's.
     */
    sql_add(&statements->sql, ") WHERE event_id=?n AND ordinal BETWEEN ?n AND ?n LIMIT ?i",
            event->id, first->ordinal, first->ordinal + run.count - 1, (int)run.count);
    statements_end(statements, NULL, NULL);
}

void update_alike_rows(Statements *statements, Event *event)
{
    Arena *arena = &event->batch->arena;
    List registrations = {0};
    EACH (const Registration, registration, event->changed_registrations)
        if (!registration->is_new && !registration->codes_changed)
            list_append(&registrations, arena, registration);
    list_sort(&registrations, compare_change_then_age);
    write_runs(statements, event, registrations, changes_alike, write_registrations);

    List codes = {0};
    EACH (const Code, code, event->pool.changed)
        if (!code->is_new)
            list_append(&codes, arena, code);
    write_runs(statements, event, codes, is_next_code_alike, write_codes);
}
