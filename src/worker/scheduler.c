#include "worker/scheduler.h"

#include <stdlib.h>
#include <utlist.h>

#define PARKED_MS 50
#define MOST_HALVINGS 8U
#define BATCH_BYTES (2 * MIB)

/* From this many jobs, a commit of its own costs a line little, and spares the others its wait. */
#define BUSY_LINE_JOBS 64

static EventQueue **list_of(Scheduler *lines, LineState state)
{
    if (state == LINE_READY)
        return &lines->ready;
    return state == LINE_PARKED ? &lines->parked : NULL;
}

static void set_state(Scheduler *lines, EventQueue *line, LineState state)
{
    EventQueue **old_list = list_of(lines, line->state);
    EventQueue **new_list = list_of(lines, state);
    if (old_list)
        DL_DELETE(*old_list, line);
    if (new_list)
        DL_APPEND(*new_list, line);
    line->state = state;
}

static EventQueue *line_for(Scheduler *lines, const char *event)
{
    EventQueue *line;
    size_t length = strlen(event);
    HASH_FIND(hh, lines->by_name, event, length, line);
    if (line)
        return line;
    line = memory_zeroed(sizeof *line + length + 1);
    memcpy(line->name, event, length + 1);
    HASH_ADD_KEYPTR(hh, lines->by_name, line->name, length, line);
    return line;
}

void scheduler_note_lock(Scheduler *lines, EventQueue *line, bool was_locked, uint64_t now_ms)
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
static void review(Scheduler *lines, EventQueue *line)
{
    if (line->state == LINE_TAKEN)
        return;
    if (line->entries || line->is_due) {
        if (line->state == LINE_BLOCKED)
            set_state(lines, line, LINE_READY);
        return;
    }
    set_state(lines, line, LINE_BLOCKED);
    scheduler_note_lock(lines, line, false, 0);
    HASH_DELETE(hh, lines->by_name, line);
    free(line);
}

static bool is_last_in(const Job *job, const EventQueue *line)
{
    return line->entries && line->entries->prev->job == job;
}

void scheduler_add(Scheduler *lines, Job *job)
{
    List parts = job->parsed.request.parts;
    job->entries = ARENA_ARRAY(&job->arena, QueueEntry, parts.count);
    EACH (const Request, part, parts) {
        EventQueue *line = line_for(lines, part->event);
        if (is_last_in(job, line))
            continue;
        QueueEntry *entry = &job->entries[job->entry_count++];
        *entry = (QueueEntry){job, line};
        DL_APPEND(line->entries, entry);
        if (!line->untaken)
            line->untaken = entry;
        line->job_count++;
        line->job_bytes += job->arena.total_bytes;
        review(lines, line);
    }
    lines->job_count++;
    lines->job_bytes += job->arena.total_bytes;
}

void scheduler_mark_due(Scheduler *lines, const char *event)
{
    EventQueue *line = line_for(lines, event);
    line->is_due = true;
    review(lines, line);
}

void scheduler_remove(Scheduler *lines, Job *job)
{
    for (uint32_t i = 0; i < job->entry_count; i++) {
        QueueEntry *entry = &job->entries[i];
        EventQueue *line = entry->line;
        if (line->untaken == entry)
            line->untaken = entry->next;
        DL_DELETE(line->entries, entry);
        line->job_count--;
        line->job_bytes -= job->arena.total_bytes;
        review(lines, line);
    }
    lines->job_count--;
    lines->job_bytes -= job->arena.total_bytes;
}

static size_t most_weight(const BatchSelection *selection)
{
    return BATCH_WEIGHT >> selection->halvings;
}

static void take_line(Scheduler *lines, EventQueue *line, BatchSelection *selection)
{
    if (line->state == LINE_TAKEN)
        return;
    set_state(lines, line, LINE_TAKEN);
    line->selection = selection;
    line->is_due = line->goes_alone = false;
    list_append(&selection->lines, selection->arena, line);
    selection->has_repeat |= line->has_repeat;
    selection->halvings = MAX_OF(selection->halvings, MIN_OF(line->lost_batches, MOST_HALVINGS));
    selection->is_full |= selection->lines.count >= most_weight(selection);
}

static bool is_next_everywhere(const Job *job, const BatchSelection *selection)
{
    for (uint32_t i = 0; i < job->entry_count; i++) {
        const EventQueue *line = job->entries[i].line;
        if (line->untaken != &job->entries[i] ||
            (line->state == LINE_TAKEN && line->selection != selection) ||
            (line->state == LINE_PARKED && !selection->waits))
            return false;
    }
    return true;
}

static bool has_room_for(const BatchSelection *selection, const Job *job)
{
    if (!selection->jobs.count)
        return true;
    return !job->strikes && selection->bytes + job->arena.total_bytes <= BATCH_BYTES &&
           selection->weight + request_weight(&job->parsed.request) <= most_weight(selection);
}

/* Adds the other lines that it moves up to `moved`. */
static void take_job(Scheduler *lines, Job *job, BatchSelection *selection, List *moved)
{
    for (uint32_t i = 0; i < job->entry_count; i++) {
        EventQueue *line = job->entries[i].line;
        take_line(lines, line, selection);
        line->untaken = line->untaken->next;
        if (job->entry_count > 1)
            list_append(moved, selection->arena, line);
    }
    list_append(&selection->jobs, selection->arena, job);
    selection->weight += request_weight(&job->parsed.request);
    selection->bytes += job->arena.total_bytes;
    selection->is_full |= job->strikes > 0;
}

static void take_from(Scheduler *lines, EventQueue *first, BatchSelection *selection)
{
    List moved = {0};
    list_append(&moved, selection->arena, first);
    if (first->is_due)
        take_line(lines, first, selection);
    EACH (EventQueue, line, moved) {
        while (!selection->is_full && line->untaken &&
               is_next_everywhere(line->untaken->job, selection)) {
            if (has_room_for(selection, line->untaken->job))
                take_job(lines, line->untaken->job, selection, &moved);
            else
                selection->is_full = true;
        }
    }
    if (first->state != LINE_TAKEN && !selection->is_full)
        set_state(lines, first, LINE_BLOCKED);
}

static bool needs_own_batch(const EventQueue *line)
{
    return line->goes_alone || line->job_count >= BUSY_LINE_JOBS ||
           (line->entries && line->entries->job->strikes);
}

bool scheduler_select(Scheduler *lines, BatchSelection *selection)
{
    if (selection->waits) {
        while (lines->parked && !selection->lines.count)
            take_from(lines, lines->parked, selection);
        return selection->lines.count;
    }
    /* Taking one line can take others off the list, so go by a copy of it. */
    List ready = {0};
    EventQueue *listed;
    DL_FOREACH (lines->ready, listed)
        list_append(&ready, selection->arena, listed);
    EACH (EventQueue, line, ready) {
        bool is_alone = needs_own_batch(line);
        if (line->state != LINE_READY ||
            (is_alone ? selection->lines.count : selection->spares_quiet))
            continue;
        take_from(lines, line, selection);
        selection->is_shared = !is_alone;
        if (selection->is_full || (is_alone && selection->lines.count))
            break;
    }
    return selection->lines.count;
}

void scheduler_give_back(Scheduler *lines, EventQueue *line, bool parks)
{
    line->untaken = line->entries;
    line->selection = NULL;
    set_state(lines, line, parks ? LINE_PARKED : LINE_BLOCKED);
    review(lines, line);
}

void scheduler_unpark(Scheduler *lines, uint64_t now_ms)
{
    while (lines->parked && now_ms - lines->parked->last_locked_ms >= PARKED_MS)
        set_state(lines, lines->parked, LINE_READY);
}

void scheduler_clear(Scheduler *lines)
{
    while (lines->by_name) {
        EventQueue *line = lines->by_name;
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): uthash moves the head off a freed line. */
        REQUIRE(line->state != LINE_TAKEN);
        line->is_due = false;
        Job *job = line->entries ? line->entries->job : NULL;
        if (job) {
            scheduler_remove(lines, job);
            job_free(job);
        } else {
            review(lines, line);
        }
    }
}
