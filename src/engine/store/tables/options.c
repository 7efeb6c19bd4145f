#include "rules/places/options.h"

#include "store/tables/table.h"

#define AT(member) offsetof(OptionRow, member)

static const Column COLUMNS[] = {
    {"name", AT(name), TEXT},
    {"capacity", AT(settings.capacity), NUMBER, DEFAULT(NONE)},
    {"reserved", AT(settings.reserved), NUMBER, DEFAULT(0)},
    {"reserved_until_ms", AT(settings.reserved_until_ms), NUMBER, DEFAULT(NONE)},
    {"opens_ms", AT(settings.opens_ms), NUMBER, DEFAULT(NONE)},
    {"closes_ms", AT(settings.closes_ms), NUMBER, DEFAULT(NONE)},
    {"max_per_user", AT(settings.max_per_user), NUMBER, DEFAULT(NONE)},
    {"confirmed", AT(tally.confirmed), NUMBER},
    {"held", AT(tally.held), NUMBER},
    {"archived", AT(tally.archived), NUMBER, DEFAULT(0)},
    {"goods_missing", AT(goods_missing), NUMBER, DEFAULT(false)},
    {"entered", AT(entered), NUMBER, DEFAULT(0)},
    {"seat_count", AT(class_size), NUMBER, DEFAULT(0)},
};

_Static_assert(sizeof(OptionRow) <= COUNT_OF(COLUMNS) * sizeof(int64_t),
               "every member is a column");

static const Shape SHAPE = {ARRAY(COLUMNS)};
static const Query QUERIES[] = {{NEED_OPTIONS, &SHAPE, "headcount_options t" BY_KEY, PICK_EVENT}};

const Table OPTIONS_TABLE = {"headcount_options", &SHAPE, 1, ARRAY(QUERIES)};
