/* Drawing for a terminal: names in a column, colours, and the marks that stand for places. */
#pragma once

#include "reports/occupancy.h"

#define GREEN "32"
#define YELLOW "33"
#define RED "31"
#define FAINT "2"

typedef struct {
    int columns;
    bool colour;
    bool unicode;
} Style;

/* It borrows its buffer. */
typedef struct {
    Buffer *out;
    Style style;
    int name_width;
    int bar_width;
} Canvas;

typedef enum {
    MARK_CONFIRMED,
    MARK_HELD,
    MARK_FREE,
    MARK_BLOCKED,
} Mark;

Canvas canvas_start(Buffer *out, Style style, int widest_name);

/* In a terminal's columns. */
int canvas_width_of(const char *name);

void canvas_add_coloured(const Canvas *canvas, const char *colour, const char *text, int times);
void canvas_add_marks(const Canvas *canvas, Mark mark, int count);

/* Fills the column of names. */
void canvas_add_name(const Canvas *canvas, const char *name, int indent);

/* A whole line: the name, a bar, and the counts. */
void canvas_add_occupancy(const Canvas *canvas, const Occupancy *occupancy, int indent);
