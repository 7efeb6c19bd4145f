#include "files/load/stock_count.h"

#include <inttypes.h>

#include "base/memory.h"
#include "files/load/cell_value.h"
#include "producer/request_words.h"
#include "rules/limits.h"

typedef struct {
    const Cell *cell;
    int64_t number; /* With --minus taken off. */
    bool may_create;
} Count;

/* What the row's other columns say. Each cell is NULL if there is none. */
typedef struct {
    const Cell *for_sale, *on_shelf;
    const Cell *sold, *unavailable; /* Only if they are above 0, and --minus leaves them. */
    int64_t for_sale_number, on_shelf_number, sold_number;
    bool tells_sold;
} Evidence;

static bool read_number(Table *table, const Cell *cell, int64_t *number)
{
    const char *text = cell->text;
    return !cell_value_read_integer(table->suspects, &table->row_arena, &text) &&
           text_to_integer(text, -MAX_CAPACITY, MAX_CAPACITY, number);
}

static Evidence gather_evidence(Table *table, const Record *record, const Cell *count)
{
    Evidence found = {0};
    EACH (const Cell, cell, record->cells) {
        int64_t number;
        if (cell == count || cell->meaning == SUSPECT_COUNT || !read_number(table, cell, &number))
            continue;
        bool is_included = number > 0 && !columns_find(&table->rules, USE_MINUS, cell->column);
        found.tells_sold |= cell->meaning == SUSPECT_SOLD;
        if (cell->meaning == SUSPECT_FOR_SALE) {
            found.for_sale = cell;
            found.for_sale_number = number;
        } else if (cell->meaning == SUSPECT_ON_SHELF) {
            found.on_shelf = cell;
            found.on_shelf_number = number;
        } else if (cell->meaning == SUSPECT_SOLD && is_included) {
            found.sold = cell;
            found.sold_number += number;
        } else if (cell->meaning == SUSPECT_UNAVAILABLE && is_included) {
            found.unavailable = cell;
        }
    }
    return found;
}

/* The cell which shows that the count would put too much on sale, or NULL. Only the shelf of an
 * existing item may include what is sold, since only such an item can have those orders. */
static const Cell *find_excess(Count count, const Evidence *evidence)
{
    bool may_include_sold = strcmp(count.cell->field, "on_shelf") == 0 && !count.may_create;
    const Cell *included =
        evidence->unavailable || may_include_sold ? evidence->unavailable : evidence->sold;
    if (!evidence->for_sale || (may_include_sold && !evidence->tells_sold))
        return included;
    int64_t offered = count.number - (may_include_sold ? evidence->sold_number : 0);
    if (offered <= MAX_OF(evidence->for_sale_number, 0))
        return NULL;
    return included ? included : evidence->for_sale;
}

static void doubt_count(Table *table, const Record *record, Count count)
{
    const Cell *cell = count.cell;
    const Evidence evidence = gather_evidence(table, record, cell);
    bool is_shelf = strcmp(cell->field, "on_shelf") == 0;
    if (cell->meaning == SUSPECT_FOR_SALE) {
        bool is_short = evidence.on_shelf && evidence.on_shelf_number != count.number;
        if (is_shelf && (evidence.tells_sold ? evidence.sold != NULL : is_short))
            doubts_note(&table->doubts,
                        "line %zu: \"%s\" leaves out what is sold and not yet shipped, which "
                        "on_shelf must include, or too little is for sale: read it as on_hand",
                        record->line, cell->heading);
        return;
    }
    const Cell *excess = find_excess(count, &evidence);
    if (!excess)
        return;
    const char *heading = excess->heading;
    const char *advice =
        excess == evidence.for_sale
            ? arena_format(&table->row_arena, "count that instead, with --map '%s=%s'", heading,
                           is_shelf ? "on_hand" : cell->field)
            : arena_format(&table->row_arena, "take that off with --minus '%s'", heading);
    doubts_note(&table->doubts,
                "line %zu: \"%s\" is %s and \"%s\" is %s, so as %s it would put too much on sale: "
                "%s%s",
                record->line, cell->heading, cell->text, heading, excess->text, cell->field, advice,
                is_shelf && count.may_create && excess != evidence.unavailable
                    ? ", or if headcount has those orders, add the word create=false"
                    : "");
}

static bool refuse_number(const Record *record, const char *column, Problem *problem)
{
    return problem_set(problem, "line %zu: --minus needs a whole number in \"%s\"", record->line,
                       column);
}

static bool subtract(Table *table, const Record *record, int64_t *count, Problem *problem)
{
    EACH (const NamedColumn, named, table->rules.named) {
        const Cell *cell = named->use == USE_MINUS ? record_cell(record, named->column) : NULL;
        int64_t number = 0;
        /* In JSON Lines, no header has shown that the name is spelled right. */
        if (cell ? !read_number(table, cell, &number) : named->use == USE_MINUS && table->is_json)
            return refuse_number(record, named->column, problem);
        *count -= number;
    }
    return true;
}

/* For a row whose `count` is NULL or no number. Without --minus, the request's parser judges it. */
static bool check_no_minus(const Table *table, const Record *record, const Cell *count,
                           Problem *problem)
{
    EACH (const Cell, cell, record->cells)
        if (columns_find(&table->rules, USE_MINUS, cell->column))
            return count ? refuse_number(record, count->heading, problem)
                         : problem_set(problem, "line %zu: the row has no count to take \"%s\" off",
                                       record->line, cell->heading);
    return true;
}

bool stock_count_read(Table *table, const Record *record, List *members, bool *was_negative,
                      Problem *problem)
{
    static const char *const FIELDS_OF_COUNTS[] = {"on_hand",  "on_shelf", "capacity",
                                                   "quantity", "incoming", "arrived"};
    Count count = {0};
    for (size_t i = 0; !count.cell && i < COUNT_OF(FIELDS_OF_COUNTS); i++)
        count.cell = record_field(record, FIELDS_OF_COUNTS[i]);
    if (!count.cell || !read_number(table, count.cell, &count.number))
        return check_no_minus(table, record, count.cell, problem);
    const int64_t written = count.number;
    if (!subtract(table, record, &count.number, problem))
        return false;
    bool is_stock_take = text_starts_with(count.cell->field, "on_");
    *was_negative = is_stock_take && written < 0;
    count.number = is_stock_take ? MAX_OF(count.number, 0) : count.number;
    if (count.number != written)
        members_replace(members, &table->row_arena, count.cell->field,
                        arena_format(&table->row_arena, "\"%" PRId64 "\"", count.number));

    const Member *create = members_find(*members, "create");
    count.may_create = !create || !(strcasestr(create->json, "false") || strchr(create->json, '0'));
    if (!table->doubts.are_settled && (is_stock_take || count.cell->meaning == SUSPECT_ON_SHELF))
        doubt_count(table, record, count);
    return true;
}
