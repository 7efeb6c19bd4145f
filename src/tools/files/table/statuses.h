/* Noticing a column, like `approval_status`, which shows that not all of a file's rows are wanted.
 *
 * A zeroed Statuses has seen no row. What it keeps lives in the table's arena. */
#pragma once

#include "files/table/table.h"

typedef struct {
    size_t row_count;
    List columns; /* In the order in which they were met. */
    Map by_name;  /* The same. */
} Statuses;

/* In a row that is `of_codes`, a column `state` is a status too. */
void statuses_count(Statuses *statuses, Table *table, const Record *record, bool of_codes);

/* Notes a doubt about those columns in which the rows differ, unless --where names them. The caller
 * has dealt with the `understood` column, which may be NULL. */
void statuses_doubt(const Statuses *statuses, Table *table, const char *understood);
