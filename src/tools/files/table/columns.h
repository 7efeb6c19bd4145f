/* What the flags say about a file's columns: which field each stands for, and which rows are
 * wanted. A zeroed ColumnRules has no flag, and an arena owns what is added to it.
 *
 * Here a `column` is a heading as header_fold() gives it. */
#pragma once

#include "base/list.h"
#include "base/problem.h"

/* No field of a request: one seat of an `add_seats`. */
#define SEAT_LABEL "label"

typedef enum {
    USE_MAP,
    USE_SET,
    USE_WHERE,
    USE_MINUS,
} ColumnUse;

/* A column that a flag names. */
typedef struct {
    ColumnUse use;
    const char *column;
    const char *field; /* Of --map. It is empty to drop the column. */
    const char *text;  /* Of --set: the fixed text before the column's cell. */
    List values;       /* Of --where, folded. */
} NamedColumn;

/* What one --set says, as in event={SKU}@{Location}. */
typedef struct {
    const char *field;
    const char *text; /* As it was written. */
    List pieces;      /* Of NamedColumn. */
    const char *end;  /* The fixed text after the last piece. */
} Template;

typedef struct {
    List named;     /* Of NamedColumn. */
    List templates; /* Of Template. */
    bool ignores_others;
    bool keeps_data; /* Columns that are no field go into `data`. */
} ColumnRules;

/* Adds the values of one flag. Add those of --map before those of --set. */
bool columns_add_flags(ColumnRules *rules, Arena *arena, ColumnUse use, List values,
                       Problem *problem);
NamedColumn *columns_add(ColumnRules *rules, Arena *arena, ColumnUse use, const char *column);

/* NULL if that flag does not name the column. */
const NamedColumn *columns_find(const ColumnRules *rules, ColumnUse use, const char *column);

/* The name that a column stands for, which may be no field's. Empty if it stands for none. */
const char *columns_field_of(const ColumnRules *rules, Arena *arena, const char *column);

/* Whether the name is a request's field, or SEAT_LABEL. */
bool columns_is_field(const char *name);
