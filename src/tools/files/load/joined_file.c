#include "files/load/joined_file.h"

#include "base/memory.h"
#include "producer/request_words.h"

void joined_file_open(JoinedFile *joined, const CheckedFile *checked)
{
    *joined = (JoinedFile){checked};
    Problem none;
    REQUIRE(
        request_file_open(&joined->file, checked->text, &checked->header, checked->rules, &none));
}

/* Reads up to the next row that is to be sent. A bad row ends a run, since its seat is missing. */
static bool read_row(JoinedFile *joined)
{
    Problem ignored;
    while (!joined->has_row) {
        RecordResult result = request_file_next(&joined->file, &joined->row, &ignored);
        if (result == RECORD_END)
            return false;
        bool is_good =
            result == RECORD_READ && !checked_file_is_bad(joined->checked, joined->row.line);
        if (!is_good && joined->run.request.row_count)
            return false;
        joined->has_row = is_good && repeats_apply_sum(&joined->checked->repeats, &joined->row,
                                                       &joined->file.row_arena);
    }
    return true;
}

bool joined_file_next(JoinedFile *joined, RowRequest *request)
{
    seat_run_clear(&joined->run);
    while (read_row(joined) && joined->row.label && seat_run_add(&joined->run, &joined->row))
        joined->has_row = false;
    if (joined->run.request.row_count) {
        *request = seat_run_finish(&joined->run);
        return true;
    }
    bool has_row = joined->has_row;
    joined->has_row = false;
    *request = joined->row;
    return has_row;
}

void joined_file_close(JoinedFile *joined)
{
    seat_run_clear(&joined->run);
    request_file_close(&joined->file);
}

void joined_file_review(CheckedFile *checked)
{
    if (checked_file_is_sent_as_read(checked))
        return;
    load_hash_start(&checked->hash, checked->run);
    JoinedFile joined;
    joined_file_open(&joined, checked);
    Buffer message = {0};
    for (RowRequest request; joined_file_next(&joined, &request);) {
        Arena arena = {0};
        Parsed parsed;
        request_file_parse(&parsed, &arena, &message, &request, "any", checked->client);
        REQUIRE(!parsed.refusal && !parsed.rejection);
        load_hash_add(&checked->hash, &parsed.request, members_find(request.members, "id"));
        if (joined.run.request.row_count)
            repeats_note_joined_run(&checked->repeats, &parsed.request, request.line);
        arena_free(&arena);
    }
    buffer_free(&message);
    joined_file_close(&joined);
    load_hash_finish(&checked->hash);
}
