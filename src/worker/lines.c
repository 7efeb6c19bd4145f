#include "worker/lines.h"

#include <stdlib.h>
#include <utlist.h>

#define PARKED_MS 50
#define MOST_HALVINGS 8U
#define BATCH_BYTES (2 * MIB)

/* From this many jobs, a commit of its own costs a line little, and spares the others its wait. */
#define BUSY_LINE_JOBS 64

static Line **list_of(Lines *lines, LineState state)
{
    if (state == LINE_READY)
        return &lines->ready;
    return state == LINE_PARKED ? &lines->parked : NULL;
}

static void set_state(Lines *lines, Line *line, LineState state)
{
    Line **old_list = list_of(lines, line->state);
    Line **new_list = list_of(lines, state);
    if (old_list)
        DL_DELETE(*old_list, line);
    if (new_list)
        DL_APPEND(*new_list, line);
    line->state = state;
}

static Line *line_for(Lines *lines, const char *event)
{
    Line *line;
    size_t length = strlen(event);
    HASH_FIND(hh, lines->by_name, event, length, line);
    if (line)
        return line;
    line = memory_zeroed(sizeof *line + length + 1);
    memcpy(line->name, event, length + 1);
    HASH_ADD_KEYPTR(hh, lines->by_name, line->name, length, line);
    return line;
}

void lines_note_lock(Lines *lines, Line *line, bool was_locked, uint64_t now_ms)
{
    line->last_locked_ms = now_ms;
    if (was_locked && !line->locked_since_ms) {
        line->locked_since_ms = now_ms;
        DL_APPEND2(lines->locked, line, prev_locked, next_locked);
    } else if (!was_locked && line->locked_since_ms) {
        line->locked_since_ms = 0;
        DL_DELETE2(lines->locked, line, prev_locked, next_locked);
    }
}

/* After any change to a line: it may be able to go now, or be of no more use. */
static void review(Lines *lines, Line *line)
{
    if (line->state == LINE_TAKEN)
        return;
    if (line->tickets || line->is_due) {
        if (line->state == LINE_BLOCKED)
            set_state(lines, line, LINE_READY);
        return;
    }
    set_state(lines, line, LINE_BLOCKED);
    lines_note_lock(lines, line, false, 0);
    HASH_DELETE(hh, lines->by_name, line);
    free(line);
}

static bool is_last_in(const Job *job, const Line *line)
{
    return line->tickets && line->tickets->prev->job == job;
}

void lines_add(Lines *lines, Job *job)
{
    List parts = job->parsed.request.parts;
    job->tickets = ARENA_ARRAY(&job->arena, Ticket, parts.count);
    EACH (const Request, part, parts) {
        Line *line = line_for(lines, part->event);
        if (is_last_in(job, line))
            continue;
        Ticket *ticket = &job->tickets[job->ticket_count++];
        *ticket = (Ticket){job, line};
        DL_APPEND(line->tickets, ticket);
        if (!line->untaken)
            line->untaken = ticket;
        line->job_count++;
        line->job_bytes += job->arena.total_bytes;
        review(lines, line);
    }
    lines->job_count++;
    lines->job_bytes += job->arena.total_bytes;
}

void lines_mark_due(Lines *lines, const char *event)
{
    Line *line = line_for(lines, event);
    line->is_due = true;
    review(lines, line);
}

void lines_remove(Lines *lines, Job *job)
{
    for (uint32_t i = 0; i < job->ticket_count; i++) {
        Ticket *ticket = &job->tickets[i];
        Line *line = ticket->line;
        if (line->untaken == ticket)
            line->untaken = ticket->next;
        DL_DELETE(line->tickets, ticket);
        line->job_count--;
        line->job_bytes -= job->arena.total_bytes;
        review(lines, line);
    }
    lines->job_count--;
    lines->job_bytes -= job->arena.total_bytes;
}

static size_t most_weight(const Pick *pick)
{
    return BATCH_WEIGHT >> pick->halvings;
}

static void take_line(Lines *lines, Line *line, Pick *pick)
{
    if (line->state == LINE_TAKEN)
        return;
    set_state(lines, line, LINE_TAKEN);
    line->pick = pick;
    line->is_due = line->goes_alone = false;
    list_append(&pick->lines, pick->arena, line);
    pick->has_repeat |= line->has_repeat;
    pick->halvings = MAX_OF(pick->halvings, MIN_OF(line->lost_batches, MOST_HALVINGS));
    pick->is_full |= pick->lines.count >= most_weight(pick);
}

static bool is_next_everywhere(const Job *job, const Pick *pick)
{
    for (uint32_t i = 0; i < job->ticket_count; i++) {
        const Line *line = job->tickets[i].line;
        if (line->untaken != &job->tickets[i] ||
            (line->state == LINE_TAKEN && line->pick != pick) ||
            (line->state == LINE_PARKED && !pick->waits))
            return false;
    }
    return true;
}

static bool has_room_for(const Pick *pick, const Job *job)
{
    if (!pick->jobs.count)
        return true;
    return !job->strikes && pick->bytes + job->arena.total_bytes <= BATCH_BYTES &&
           pick->weight + request_weight(&job->parsed.request) <= most_weight(pick);
}

/* Adds the other lines that it moves up to `moved`. */
static void take_job(Lines *lines, Job *job, Pick *pick, List *moved)
{
    for (uint32_t i = 0; i < job->ticket_count; i++) {
        Line *line = job->tickets[i].line;
        take_line(lines, line, pick);
        line->untaken = line->untaken->next;
        if (job->ticket_count > 1)
            list_append(moved, pick->arena, line);
    }
    list_append(&pick->jobs, pick->arena, job);
    pick->weight += request_weight(&job->parsed.request);
    pick->bytes += job->arena.total_bytes;
    pick->is_full |= job->strikes > 0;
}

static void take_from(Lines *lines, Line *first, Pick *pick)
{
    List moved = {0};
    list_append(&moved, pick->arena, first);
    if (first->is_due)
        take_line(lines, first, pick);
    EACH (Line, line, moved) {
        while (!pick->is_full && line->untaken && is_next_everywhere(line->untaken->job, pick)) {
            if (has_room_for(pick, line->untaken->job))
                take_job(lines, line->untaken->job, pick, &moved);
            else
                pick->is_full = true;
        }
    }
    if (first->state != LINE_TAKEN && !pick->is_full)
        set_state(lines, first, LINE_BLOCKED);
}

static bool needs_own_batch(const Line *line)
{
    return line->goes_alone || line->job_count >= BUSY_LINE_JOBS ||
           (line->tickets && line->tickets->job->strikes);
}

bool lines_pick(Lines *lines, Pick *pick)
{
    if (pick->waits) {
        while (lines->parked && !pick->lines.count)
            take_from(lines, lines->parked, pick);
        return pick->lines.count;
    }
    /* Taking one line can take others off the list, so go by a copy of it. */
    List ready = {0};
    Line *listed;
    DL_FOREACH (lines->ready, listed)
        list_append(&ready, pick->arena, listed);
    EACH (Line, line, ready) {
        bool is_alone = needs_own_batch(line);
        if (line->state != LINE_READY || (is_alone ? pick->lines.count : pick->spares_quiet))
            continue;
        take_from(lines, line, pick);
        pick->is_shared = !is_alone;
        if (pick->is_full || (is_alone && pick->lines.count))
            break;
    }
    return pick->lines.count;
}

void lines_give_back(Lines *lines, Line *line, bool parks)
{
    line->untaken = line->tickets;
    line->pick = NULL;
    set_state(lines, line, parks ? LINE_PARKED : LINE_BLOCKED);
    review(lines, line);
}

void lines_unpark(Lines *lines, uint64_t now_ms)
{
    while (lines->parked && now_ms - lines->parked->last_locked_ms >= PARKED_MS)
        set_state(lines, lines->parked, LINE_READY);
}

void lines_clear(Lines *lines)
{
    while (lines->by_name) {
        Line *line = lines->by_name;
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): uthash moves the head off a freed line. */
        REQUIRE(line->state != LINE_TAKEN);
        line->is_due = false;
        Job *job = line->tickets ? line->tickets->job : NULL;
        if (job) {
            lines_remove(lines, job);
            job_free(job);
        } else {
            review(lines, line);
        }
    }
}
