#include "files/load/checked_file.h"

#include <limits.h>

#include "producer/request_words.h"
#include "terminal/stream.h"

static bool is_bad(const CheckedFile *checked, size_t line)
{
    const Buffer *bits = &checked->bad_lines;
    return line / CHAR_BIT < bits->length &&
           (uint8_t)bits->bytes[line / CHAR_BIT] & 1U << line % CHAR_BIT;
}

/* `line` is 0 where a later reading will find the fault by itself. */
static void note_bad(CheckedFile *checked, size_t line, const char *fault)
{
    Buffer *bits = &checked->bad_lines;
    while (bits->length <= line / CHAR_BIT)
        buffer_add_char(bits, 0);
    ((uint8_t *)bits->bytes)[line / CHAR_BIT] |= 1U << line % CHAR_BIT;
    checked->bad_count++;
    checked->report(checked->context, fault);
}

/* The count on `line` is only a part of its item's, so it must not be sent alone. */
static void withdraw(CheckedFile *checked, size_t line, size_t later_line)
{
    if (line == later_line || is_bad(checked, line))
        return;
    Problem fault;
    problem_set(&fault, "line %zu: its item is counted again on line %zu", line, later_line);
    checked->good_count--;
    note_bad(checked, line, fault.text);
}

static bool parse_row(CheckedFile *checked, const RowRequest *row, Parsed *parsed, Problem *fault)
{
    Arena *arena = &checked->file.table.row_arena;
    size_t number = checked->good_count + checked->bad_count + 1;
    request_file_parse(&checked->file, row, row_id(arena, checked->hash.name, number), parsed,
                       arena);
    const char *cause = parsed->refusal ? parsed->refusal->message : parsed->rejection;
    if (cause && row->row_count > 1)
        return problem_set(fault, "line %zu and %zu more, joined into one request: %s", row->line,
                           row->row_count - 1, cause);
    return !cause || problem_set(fault, "line %zu: %s", row->line, cause);
}

static void check_row(CheckedFile *checked, RowRequest *row)
{
    Table *table = &checked->file.table;
    Parsed parsed;
    Problem fault;
    Numbers also_bad = {0};
    const Request *request = &parsed.request;
    bool ok = parse_row(checked, row, &parsed, &fault) &&
              repeats_check(&checked->repeats, table, row, request, &also_bad, &fault);
    for (uint32_t i = 0; i < also_bad.count; i++)
        withdraw(checked, (size_t)also_bad.items[i], row->line);
    checked->has_labels |= row->label != NULL;
    if (!ok || row->placeholder) {
        note_bad(checked, ok ? 0 : row->line, ok ? row->placeholder : fault.text);
        return;
    }
    checked->good_count++;
    checked->has_other_than_restocks |= request->op != OP_RESTOCK;
    checked->may_create_events |= request->op == OP_RESTOCK || request->op == OP_SET_EVENT;
    if (!is_stock_take(request))
        statuses_count(&checked->file.statuses, table, &row->record, request->op == OP_ADD_CODES);
    row->was_negative &= checked->skips_bad;
    load_hash_add(&checked->hash, row, request);
}

static bool check_rows(CheckedFile *checked, Problem *problem)
{
    RowRequest row;
    Problem fault;
    RecordResult result;
    bool is_broken = false;
    while ((result = request_file_next(&checked->file, &row, &fault)) != RECORD_END) {
        is_broken |= result == RECORD_BROKEN;
        if (result == RECORD_READ)
            check_row(checked, &row);
        else
            note_bad(checked, 0, fault.text);
    }
    statuses_doubt(&checked->file.statuses, &checked->file.table, NULL);
    checked->left_out_count = checked->file.table.left_out_count;

    size_t count = checked->bad_count;
    bool can_skip = checked->good_count && !is_broken;
    if (checked->skips_bad && is_broken)
        return problem_set(problem, "the rest cannot be read, so --skip-bad is no help");
    if (count && !(checked->skips_bad && can_skip))
        return problem_set(problem, "%zu bad row%s%s", count, plural(count),
                           can_skip ? ", which --skip-bad would leave out" : "");
    return checked->good_count || problem_set(problem, "there are no rows in it%s",
                                              checked->left_out_count ? " that --where picks" : "");
}

void checked_file_rewind(CheckedFile *checked)
{
    table_rewind(&checked->file.table);
    checked->has_row = false;
    checked->number = 0;
}

/* Reads up to the next row that is not bad. A bad row ends a run, since its seat is missing. */
static bool read_row(CheckedFile *checked)
{
    Problem ignored;
    Table *table = &checked->file.table;
    const bool were_settled = table->doubts.are_settled;
    table->doubts.are_settled = true; /* The first reading has noted those of each row. */
    while (!checked->has_row) {
        RecordResult result = request_file_next(&checked->file, &checked->row, &ignored);
        bool is_good = result == RECORD_READ && !is_bad(checked, checked->row.line);
        if (result == RECORD_END || (!is_good && checked->seats.request.row_count))
            break;
        checked->has_row =
            is_good && repeats_apply_sum(&checked->repeats, &checked->row, &table->row_arena);
    }
    table->doubts.are_settled = were_settled;
    return checked->has_row;
}

/* Also gives the rows with a placeholder, which are numbered but not sent. */
static bool next_joined(CheckedFile *checked, RowRequest *request)
{
    SeatRun *seats = &checked->seats;
    seat_run_clear(seats);
    while (read_row(checked) && checked->row.label && seat_run_add(seats, &checked->row))
        checked->has_row = false;
    if (seats->request.row_count) {
        *request = seat_run_finish(seats);
    } else if (checked->has_row) {
        *request = checked->row;
        checked->has_row = false;
    } else {
        return false;
    }
    request->was_negative &= checked->skips_bad;
    request->number = checked->number += !request->was_negative;
    return true;
}

bool checked_file_next(CheckedFile *checked, RowRequest *request)
{
    while (next_joined(checked, request))
        if (!request->placeholder)
            return true;
    return false;
}

/* Where the requests are not the rows as they stand, they are checked and hashed anew. */
static bool check_joined(CheckedFile *checked, Problem *problem)
{
    load_hash_start(&checked->hash, checked->run);
    checked_file_rewind(checked);
    for (RowRequest request; next_joined(checked, &request);) {
        Parsed parsed;
        if (!parse_row(checked, &request, &parsed, problem))
            return false;
        load_hash_add(&checked->hash, &request, &parsed.request);
        if (checked->seats.request.row_count)
            repeats_note_run(&checked->repeats, &checked->file.table, &parsed.request, request.line,
                             true);
    }
    return true;
}

bool checked_file_read(CheckedFile *checked, Problem *problem)
{
    load_hash_start(&checked->hash, checked->run);
    if (!request_file_open(&checked->file, problem) || !check_rows(checked, problem))
        return false;
    bool is_joined = checked->bad_count || checked->has_labels || checked->repeats.sums.count;
    if (is_joined && !check_joined(checked, problem))
        return false;
    load_hash_finish(&checked->hash);
    checked_file_rewind(checked);
    return true;
}

void checked_file_free(CheckedFile *checked)
{
    table_close(&checked->file.table);
    arena_free(&checked->repeats.arena);
    seat_run_clear(&checked->seats);
    load_hash_free(&checked->hash);
    buffer_free(&checked->bad_lines);
}
