/* Which field a column stands for, by its heading and by --map, --set and --ignore-others. A zeroed
 * ColumnRules has none of those, and an arena owns what is added to it. */
#pragma once

#include "files/load/template.h"

/* No field of a request: one seat of an `add_seats`. */
#define SEAT_LABEL "label"

typedef struct {
    const char *column; /* As header_fold() gives it. */
    const char *field;  /* Empty to ignore the column. */
} Rename;

typedef struct {
    List renames;   /* Of Rename. */
    List templates; /* Of Template. */
    bool ignores_others;
} ColumnRules;

/* These take the value of one --map or --set. Add the renames first. */
bool columns_add_rename(ColumnRules *rules, Arena *arena, const char *flag, Problem *problem);
bool columns_add_template(ColumnRules *rules, Arena *arena, const char *flag, Problem *problem);

/* The rest take a folded heading. */
bool columns_is_renamed(const ColumnRules *rules, const char *column);
bool columns_is_in_template(const ColumnRules *rules, const char *column);

/* The name that it stands for, which may be no field's. Empty if it stands for none. */
const char *columns_field_of(const ColumnRules *rules, Arena *arena, const char *column);

/* Whether it is a request's field, or SEAT_LABEL. */
bool columns_is_field(const char *name);
