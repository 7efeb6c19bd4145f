#include "files/load/checked_file.h"

#include <limits.h>

#include "producer/request_words.h"

bool checked_file_is_bad(const CheckedFile *checked, size_t line)
{
    const Buffer *bits = &checked->bad_lines;
    return line / CHAR_BIT < bits->length &&
           (uint8_t)bits->bytes[line / CHAR_BIT] & 1U << line % CHAR_BIT;
}

static void note_bad(CheckedFile *checked, size_t line, const Problem *fault)
{
    Buffer *bits = &checked->bad_lines;
    while (bits->length <= line / CHAR_BIT)
        buffer_add_char(bits, 0);
    ((uint8_t *)bits->bytes)[line / CHAR_BIT] |= 1U << line % CHAR_BIT;
    checked->bad_count++;
    checked->report(checked->context, fault->text);
}

/* Its count is only a part of the item's, so it must not be sent alone. */
static void withdraw(CheckedFile *checked, size_t line, size_t later_line)
{
    if (line == later_line || checked_file_is_bad(checked, line))
        return;
    Problem fault;
    problem_set(&fault, "line %zu: its item is counted again on line %zu", line, later_line);
    checked->good_count--;
    note_bad(checked, line, &fault);
}

static bool check_row(CheckedFile *checked, const RowRequest *row, Buffer *message, Problem *fault)
{
    Arena arena = {0};
    Parsed parsed;
    const char *id = row_id(&arena, &checked->hash, checked->good_count + checked->bad_count + 1);
    request_file_parse(&parsed, &arena, message, row, id, checked->client);
    const char *cause = parsed.refusal ? parsed.refusal->message : parsed.rejection;
    Numbers also_bad = {0};
    bool ok = cause ? problem_set(fault, "line %zu: %s", row->line, cause)
                    : repeats_check(&checked->repeats, row, &parsed.request, &also_bad, fault);
    for (uint32_t i = 0; i < also_bad.count; i++)
        withdraw(checked, (size_t)also_bad.items[i], row->line);
    if (ok)
        load_hash_add(&checked->hash, &parsed.request, members_find(row->members, "id"));
    checked->has_labels |= row->label != NULL;
    arena_free(&arena);
    return ok;
}

static void check_rows(CheckedFile *checked, RequestFile *file)
{
    load_hash_start(&checked->hash, checked->run);
    Buffer message = {0};
    RowRequest row;
    Problem fault;
    for (RecordResult result; (result = request_file_next(file, &row, &fault)) != RECORD_END;) {
        checked->is_broken |= result == RECORD_BROKEN;
        if (result == RECORD_READ && check_row(checked, &row, &message, &fault))
            checked->good_count++;
        else
            note_bad(checked, result == RECORD_READ ? row.line : 0, &fault);
    }
    buffer_free(&message);
    load_hash_finish(&checked->hash);
    request_file_add_warnings(file, &checked->warnings);
}

bool checked_file_read(CheckedFile *checked, Problem *problem)
{
    checked->repeats.adds_up = checked->rules->adds_up_counts;
    RequestFile file;
    bool ok = request_file_open(&file, checked->text, NULL, checked->rules, problem);
    checked->header = file.reader.header;
    if (ok)
        check_rows(checked, &file);
    request_file_close(&file);
    return ok;
}

bool checked_file_is_sent_as_read(const CheckedFile *checked)
{
    return !checked->bad_count && !checked->has_labels && !checked->repeats.has_sums;
}

void checked_file_free(CheckedFile *checked)
{
    repeats_free(&checked->repeats);
    buffer_free(&checked->bad_lines);
    buffer_free(&checked->warnings);
}
