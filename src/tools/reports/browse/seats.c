#include "reports/browse/seats.h"

#include "protocol/json.h"
#include "reports/hall.h"
#include "store/sql/text.h"

static const HallLimits LIMITS = {.runs = 10000, .holds = 30000};

static void add_row(Buffer *out, const HallRow *row)
{
    json_next(out);
    buffer_add_char(out, '{');
    json_text(out, "name", row->name);
    json_raw(out, "runs", "[");
    EACH (const HallRun, run, row->runs) {
        json_next(out);
        buffer_add_char(out, '{');
        json_text(out, "name_start", run->name_start);
        json_text(out, "option", run->option);
        json_text(out, "labels", run->labels);
        json_text(out, "seats", run->seats);
        buffer_add_char(out, '}');
    }
    buffer_add(out, "]}");
}

void browse_hall(Reading *reading)
{
    Hall hall = {0};
    reading->has_failed =
        reading->has_failed || !hall_read(&hall, &reading->arena, reading->mysql,
                                          reading->question->event, LIMITS, reading->problem);
    json_boolean(reading->out, "is_partial", hall.is_partial);
    json_raw(reading->out, "rows", "[");
    EACH (const HallRow, row, hall.rows)
        add_row(reading->out, row);
    buffer_add_char(reading->out, ']');
}

void browse_seat(Reading *reading)
{
    const Question *question = reading->question;
    sql_add(&reading->sql,
            "SELECT s.seat AS name, s.`option`, s.status, s.registration,"
            " r.user FROM headcount_seat_list s LEFT JOIN headcount_live_registrations r"
            " ON r.event_id = ?n AND r.name = s.registration"
            " WHERE s.event = ?s AND s.seat = ?s",
            reading->event_id, question->event, question->name);
    if (!reading_add_rows(reading, "rows"))
        reading_note_missing(reading, "seat", question->name);
}
