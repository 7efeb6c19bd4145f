/* What each file beside this one declares: a table's columns, and the queries that answer the
 * rules' needs from it. The loader and the writer know nothing else about any table. */
#pragma once

#include "rules/changes.h"
#include "rules/needs.h"

typedef enum {
    NUMBER, /* NONE is NULL. */
    NUMBER_ZERO_IF_NULL,
    ENUM, /* By its number. */
    TEXT,
} ColumnType;

typedef struct {
    const char *name;
    size_t offset; /* In the rules' row type. */
    ColumnType type;
    bool has_default; /* The schema's, so that an insert can leave it out. Any other is NULL. */
    int64_t usual;
    bool is_expression; /* `name` is SQL that only a query gives. */
} Column;

#define DEFAULT(number) .has_default = true, .usual = (number)
#define EXPRESSION .is_expression = true

/* For a member that is a pointer and a count. */
#define ARRAY(items) items, COUNT_OF(items)

/* The columns of a row type. */
typedef struct {
    const Column *columns;
    size_t count;
    void (*after_reading)(Arena *arena, void *row); /* Optional. */
} Shape;

/* How needs share a statement. */
typedef enum {
    PICK_EVENT,   /* By their events alone. */
    PICK_TEXT,    /* By event, and `key` among their texts. */
    PICK_KEY,     /* By `key` among their texts, whatever the event. */
    PICK_NUMBERS, /* By event, and `key` among their numbers. */
    PICK_EACH,    /* Not at all: `rest` has the whole condition. */
} Pick;

/* Each names its indexes, because a plan that is cheap on today's statistics may be a scan on
 * tomorrow's rows. In `rest`, :event, :name, :text, :number, :from, :to and :limit stand for
 * the need's values. */
typedef struct {
    NeedKind kind;
    const Shape *shape;
    const char *from; /* The shape's columns are those of the table called t. */
    Pick pick;
    const char *key;
    const char *rest;    /* Optional, unless the pick is PICK_EACH. */
    const Column *extra; /* Optional: one more, after the shape's. */
} Query;

struct TableWriter;

typedef struct {
    const char *name;
    const Shape *shape;
    size_t key_count; /* The first columns, which with the event's id pick one row. */
    const Query *queries;
    size_t query_count;

    /* The rest is optional. */
    const char *event_column;                                      /* If it is not event_id. */
    const void *(*before_writing)(Context *context, Write *write); /* Gives the row. */
    void (*update)(const struct TableWriter *writer, List writes); /* In place of the usual. */
    const char *mending; /* For WRITE_MEND. It has one ?n, for the event's id. */
    bool overwrites;     /* An insert may find its row there already. */
    bool has_no_event;   /* Its key alone picks a row. The rules only insert and update it. */
    bool is_locked;      /* Its rows, by the transaction that writes them. */
    bool loses_rows;     /* Others delete its rows without the event's lock. */
} Table;

#define INDEX(name) " FORCE INDEX(" name ")"
#define BY_KEY INDEX("PRIMARY")
