#include "files/load/history.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "protocol/json.h"
#include "queue/keys.h"
#include "terminal/stream.h"

#define KEPT_SECONDS "604800"
#define KEPT_MS (7 * DAY_SECONDS * (int64_t)SECOND_MS)

typedef struct {
    const char *name;
    int64_t time_ms;
    size_t row_count;
    bool was_rest;
} EarlierLoad;

typedef struct EarlierRow {
    const char *load_name; /* Unless NULL, the row may have taken effect there, under `number`. */
    uint32_t number;
    bool has_succeeded;
} EarlierRow;

typedef struct __attribute__((packed)) {
    uint32_t number;
    uint8_t outcome;
} SavedOutcome;

static const char *key_of(History *history, const char *load_name, const char *part)
{
    return arena_format(&history->arena, KEY_LOADS ":%s:%s", load_name, part);
}

static redisReply *read_list(History *history, const char *key, Problem *problem)
{
    const Span range[] = {span_of("0"), span_of("-1")};
    return producer_call_on(history->producer, "LRANGE", key, range, 2, problem);
}

static bool append(History *history, const char *key, Span item, Problem *problem)
{
    Producer *producer = history->producer;
    const Span seconds = span_of(KEPT_SECONDS);
    return redis_succeeded(producer_call_on(producer, "RPUSH", key, &item, 1, problem)) &&
           redis_succeeded(producer_call_on(producer, "EXPIRE", key, &seconds, 1, problem));
}

/* Lists the loads that count, which under --run are those of that run. Forgets the old ones. */
static bool read_loads(History *history, List *loads, Problem *problem)
{
    redisReply *list = read_list(history, KEY_LOADS, problem);
    if (!list && strstr(problem->text, "NOPERM"))
        return problem_set(problem,
                           "to compare the file with earlier loads, the account in Redis needs "
                           "(~%s" KEY_LOADS "* +get +set +expire +lrange +rpush +lrem)",
                           history->producer->config->prefix);
    bool ok = list != NULL;
    for (size_t i = 0; ok && i < list->elements; i++) {
        const Span removal[] = {span_of("1"), {list->element[i]->str, list->element[i]->len}};
        cJSON *json = cJSON_Parse(list->element[i]->str);
        EarlierLoad load = {arena_copy_text(&history->arena, member_text(json, "load")),
                            member_number(json, "time_ms"), (size_t)member_number(json, "rows"),
                            member_is_true(json, "rest")};
        if (load.time_ms < clock_now_ms() - KEPT_MS)
            ok = redis_succeeded(
                producer_call_on(history->producer, "LREM", KEY_LOADS, removal, 2, problem));
        else if (!*history->run || strcmp(history->run, member_text(json, "run")) == 0)
            list_append(loads, &history->arena, ARENA_CLONE(&history->arena, load));
        cJSON_Delete(json);
    }
    freeReplyObject(list);
    return ok;
}

/* Pairs the rows that the two loads share, and counts them. `their_numbers` gets the number that
 * each of our rows has in the earlier load, or 0. The caller frees it. */
static bool match_rows(History *history, const EarlierLoad *load, uint32_t **their_numbers,
                       size_t *shared_count, Problem *problem)
{
    *their_numbers = memory_zeroed((history->hash->last_number + 1) * sizeof(uint32_t));
    *shared_count = 0;
    redisReply *saved = producer_call_on(history->producer, "GET",
                                         key_of(history, load->name, "rows"), NULL, 0, problem);
    if (!saved)
        return false;
    const Buffer *rows = &history->hash->rows;
    const HashedRow *ours = (const HashedRow *)rows->bytes, *theirs = (const HashedRow *)saved->str;
    for (size_t i = 0, k = 0; i < rows->length / sizeof *ours && k < saved->len / sizeof *ours;) {
        int order = COMPARE(ours[i].hash, theirs[k].hash);
        if (order == 0) {
            (*their_numbers)[ours[i].number] = theirs[k].number;
            ++*shared_count;
        }
        i += order <= 0;
        k += order >= 0;
    }
    freeReplyObject(saved);
    return true;
}

/* `outcomes` gets a RowOutcome for each number up to the last that has one. */
static bool read_outcomes(History *history, const EarlierLoad *load, Buffer *outcomes,
                          Problem *problem)
{
    redisReply *groups = read_list(history, key_of(history, load->name, "outcomes"), problem);
    for (size_t i = 0; groups && i < groups->elements; i++) {
        const SavedOutcome *saved = (const SavedOutcome *)groups->element[i]->str;
        for (size_t left = groups->element[i]->len / sizeof *saved; left; left--, saved++) {
            while (outcomes->length <= saved->number)
                buffer_add_char(outcomes, OUTCOME_UNKNOWN);
            if (outcomes->bytes[saved->number] != OUTCOME_SUCCEEDED)
                outcomes->bytes[saved->number] = (char)saved->outcome;
        }
    }
    return redis_succeeded(groups);
}

/* Brings `known` up to date with what became of the shared rows in one more load. */
static bool learn(History *history, const EarlierLoad *load, const uint32_t *their_numbers,
                  Problem *problem)
{
    const size_t last = history->hash->last_number;
    if (!history->known)
        history->known = memory_zeroed((last + 1) * sizeof(EarlierRow));
    Buffer outcomes = {0};
    bool ok = read_outcomes(history, load, &outcomes, problem);
    for (size_t number = 1; ok && number <= last; number++) {
        EarlierRow *row = &history->known[number];
        uint32_t theirs = their_numbers[number];
        if (!theirs || row->has_succeeded)
            continue;
        int outcome = theirs < outcomes.length ? outcomes.bytes[theirs] : OUTCOME_UNKNOWN;
        if (outcome == OUTCOME_SUCCEEDED || outcome == OUTCOME_REFUSED)
            *row = (EarlierRow){.has_succeeded = outcome == OUTCOME_SUCCEEDED};
        else if (outcome == OUTCOME_UNKNOWN && !row->load_name && history->wants_rest)
            *row = (EarlierRow){load->name, theirs};
    }
    buffer_free(&outcomes);
    return ok;
}

static size_t row_count_of(const History *history)
{
    return history->hash->rows.length / sizeof(HashedRow);
}

/* For --rest, the file is a mended form of the latest plain load that has most of its rows. Other
 * plain loads only happen to share rows, and count only if there is no such load. A load that is
 * run again learns only from the later ones with --rest. */
static bool learn_from_all(History *history, List loads, Problem *problem)
{
    bool ok = true, has_origin = false;
    EACH (const EarlierLoad, load, loads) {
        has_origin |= !history->wants_rest && strcmp(load->name, history->name) == 0;
        if (!ok || !(history->wants_rest || (has_origin && load->was_rest)))
            continue;
        uint32_t *their_numbers;
        size_t shared_count;
        ok = match_rows(history, load, &their_numbers, &shared_count, problem);
        bool is_origin = !load->was_rest && 2 * shared_count > row_count_of(history);
        if (is_origin) {
            free(history->known);
            history->known = NULL;
        }
        if (ok && shared_count && (is_origin || load->was_rest || !has_origin))
            ok = learn(history, load, their_numbers, problem);
        has_origin |= is_origin;
        free(their_numbers);
    }
    return ok;
}

static bool check_is_new(History *history, const EarlierLoad *load, Problem *problem)
{
    const size_t count = row_count_of(history);
    uint32_t *their_numbers = NULL;
    size_t shared_count = 0;
    bool ok = 2 * load->row_count <= count ||
              match_rows(history, load, &their_numbers, &shared_count, problem);
    free(their_numbers);
    if (!ok || 2 * shared_count <= count)
        return ok;
    Buffer time = {0};
    clock_add_time(&time, load->time_ms);
    problem_set(problem,
                "%zu of the file's %zu request%s were in another load, at %s: pass --rest to send "
                "only those that have not succeeded, or --run NAME to let all count again",
                shared_count, count, plural(count), buffer_text(&time));
    buffer_free(&time);
    return false;
}

static bool save_load(History *history, Problem *problem)
{
    const Buffer *rows = &history->hash->rows;
    const Span value[] = {{rows->bytes, rows->length}, span_of("EX"), span_of(KEPT_SECONDS)};
    Buffer entry = {0};
    buffer_add_char(&entry, '{');
    json_text(&entry, "load", history->name);
    json_text(&entry, "run", history->run);
    json_number(&entry, "time_ms", clock_now_ms());
    json_number(&entry, "rows", (int64_t)row_count_of(history));
    json_raw(&entry, "rest", history->known ? "true" : "false");
    buffer_add_char(&entry, '}');
    const char *key = key_of(history, history->name, "rows");
    bool ok = redis_succeeded(producer_call_on(history->producer, "SET", key, value, 3, problem)) &&
              append(history, KEY_LOADS, (Span){entry.bytes, entry.length}, problem);
    buffer_free(&entry);
    return ok;
}

bool history_begin(History *history, Problem *problem)
{
    history->name = history->hash->name;
    if (!history->hash->can_double)
        return true;
    List loads = {0};
    if (!read_loads(history, &loads, problem) || !learn_from_all(history, loads, problem))
        return false;
    if (history->wants_rest && history->known)
        history->name = producer_new_id(&history->arena);
    EACH (const EarlierLoad, load, loads)
        if (strcmp(load->name, history->name) == 0)
            return true;
    EACH (const EarlierLoad, load, loads)
        if (!history->wants_rest && !*history->run && !check_is_new(history, load, problem))
            return false;
    return save_load(history, problem);
}

const char *history_id_of(const History *history, Arena *arena, const RowRequest *row)
{
    EarlierRow known = {0};
    if (history->known && !row->was_negative)
        known = history->known[row->number];
    if (known.has_succeeded)
        return NULL;
    return known.load_name ? row_id(arena, known.load_name, known.number)
                           : row_id_of(arena, history->name, row);
}

void history_note(History *history, const RowRequest *row, RowOutcome outcome)
{
    const SavedOutcome saved = {(uint32_t)row->number, outcome};
    if (history->hash->can_double && !row->was_negative)
        buffer_add_bytes(&history->outcomes, (const char *)&saved, sizeof saved);
}

/* A failure is harmless: those rows stay unknown, and so keep their ids. */
void history_save_outcomes(History *history)
{
    Buffer *outcomes = &history->outcomes;
    Problem ignored;
    if (outcomes->length)
        append(history, key_of(history, history->name, "outcomes"),
               (Span){outcomes->bytes, outcomes->length}, &ignored);
    buffer_clear(outcomes);
}

void history_free(History *history)
{
    free(history->known);
    buffer_free(&history->outcomes);
    arena_free(&history->arena);
}
