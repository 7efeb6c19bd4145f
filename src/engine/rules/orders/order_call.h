/* What the rule of an order's op works with, and how it finds the order's registrations and tells
 * how the order stands. The order's row and its parts' registrations are loaded before it runs. */
#pragma once

#include "rules/orders/orders.h"
#include "rules/places/registrations.h"
#include "rules/result.h"

typedef struct OrderCall {
    Context *context;
    const Request *request;
    Order *order;
    List events; /* Event: all that the request or the order's lines name. */
    bool looks_up_ids;
} OrderCall;

/* A part, with what it stands for now. */
typedef struct {
    OrderPart *part;
    Event *event;
    Registration *registration; /* NULL if it has none, or that was archived or deleted. */
} FoundPart;

/* NULL if the call does not have that event. */
Event *order_event(const OrderCall *call, const char *name);

FoundPart order_find_part(const OrderCall *call, const OrderLine *line, uint32_t index);

/* The name that the request gives to a part that it makes. `number` is its line's, from 1. */
const char *order_new_part_name(const OrderCall *call, uint32_t number, uint32_t index);

/* FoundPart: those of a line's parts that have a registration which the order may still change. */
List order_own_parts(const OrderCall *call, const OrderLine *line);

/* Whether any of its parts was cancelled, archived or deleted since the line was set. */
bool order_line_is_broken(const OrderCall *call, const OrderLine *line);
bool order_line_has_expired(const OrderCall *call, const OrderLine *line);

State order_state(const OrderCall *call);

/* Adds the line's `quantity` and `redeemed` to those of `sums`. */
void order_count_line(const OrderCall *call, const OrderLine *line, LineView *sums);

/* A success, with the order's fields. */
Result order_describe(const OrderCall *call);

Result order_refuse(const OrderCall *call, Status status, const char *message);
Result order_refuse_state(const OrderCall *call, const char *message);

/* Gathers the refusals of lines, which are noted in byte order of their names. The first becomes
 * `refusal`, which starts out as passed(), and lists them all. */
void order_note_refused_line(const OrderCall *call, Result *refusal, const char *line,
                             Result of_line);

/* Ends the work on one line, which began at the journal's `mark`, and undoes it unless it passed.
 * `whole` gathers the refusals as above, or says that rows are needed. The caller goes on to the
 * other lines even then, so that they all ask for their rows in one round. */
void order_end_line(const OrderCall *call, Result *whole, const char *line, size_t mark,
                    Result of_line);

/* `wrong_state`, with the broken ones among these lines. It passes if there is none. */
Result order_check_unbroken(const OrderCall *call, List lines);
