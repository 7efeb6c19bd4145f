/* What --set says: a field, and the text that builds it from a row's cells, as in
 * event={SKU}@{Location}. An arena owns a Template. */
#pragma once

#include "base/list.h"
#include "base/problem.h"

/* Fixed text, and then a cell. */
typedef struct {
    const char *text;
    const char *column;  /* As header_fold() gives it. NULL in the last piece. */
    const char *heading; /* The same, as it was written. */
} TemplatePiece;

typedef struct {
    const char *field;
    const char *text; /* As it was written. */
    List pieces;      /* Of TemplatePiece. */
} Template;

bool template_read(Template *template, Arena *arena, const char *flag, Problem *problem);

/* `column` is folded. */
bool template_names(const Template *template, const char *column);
