#include "files/export.h"

#include "files/row_printer.h"
#include "producer/entries.h"
#include "queue/keys.h"
#include "reports/command_sql.h"
#include "reports/person_listing.h"
#include "terminal/command.h"

static const Listing *choose_draw_listing(EventFacts facts, bool has_outcomes)
{
    if (!facts.has_digest)
        command_warn("the entries have not closed yet, so this list may still change");
    if (has_outcomes)
        return facts.has_ranks ? &DRAW_OUTCOME_LISTING : &ENTRY_OUTCOME_LISTING;
    return facts.has_ranks ? &DRAW_LISTING : &ENTRY_LISTING;
}

static const Listing *lacking(const char *event, const char *cause, Problem *problem)
{
    problem_set(problem, "\"%s\" %s", event, cause);
    return NULL;
}

/* Returns NULL if the event has no such rows. */
static const Listing *choose_listing(MYSQL *mysql, ExportKind kind, const char *event,
                                     Problem *problem)
{
    if (!event)
        return &ORDER_LISTING;
    EventFacts facts;
    if (!listing_read_facts(mysql, event, &facts, problem))
        return NULL;
    switch (kind) {
    case EXPORT_CODES:
        return facts.is_pool ? &CODE_LISTING : lacking(event, "is not a code pool", problem);
    case EXPORT_SEATS:
        return facts.is_seated ? &SEAT_LISTING : lacking(event, "has no numbered seats", problem);
    case EXPORT_ORDERS:
        return &EVENT_ORDER_LISTING;
    case EXPORT_DRAW:
    case EXPORT_DRAW_OUTCOMES:
        return facts.is_lottery ? choose_draw_listing(facts, kind == EXPORT_DRAW_OUTCOMES)
                                : lacking(event, "has no lottery", problem);
    default:
        return kind == EXPORT_FULL_ROSTER ? &FULL_ROSTER_LISTING : &ROSTER_LISTING;
    }
}

static bool export_event(MYSQL *mysql, ExportKind kind, const char *event, bool as_json,
                         Problem *problem)
{
    const Listing *listing = choose_listing(mysql, kind, event, problem);
    if (!listing)
        return false;
    RowPrinter printer = row_printer_start(listing->columns, as_json);
    bool ok = listing_stream(mysql, listing, event, row_printer_add, &printer, problem) &&
              row_printer_flush(&printer, problem);
    row_printer_free(&printer);
    return ok;
}

static bool list_notice(const Entry *entry, void *listing, Problem *problem)
{
    return person_listing_add_notice(listing, entry->json, problem);
}

static bool list_rejection(const Entry *entry, void *listing, Problem *problem)
{
    return person_listing_add_rejection(listing, entry->json, problem);
}

static bool list_queue(PersonListing *listing, const RedisConfig *config, Problem *problem)
{
    Producer producer = {.config = config};
    const char *user = listing->personal->user.folded;
    Problem cause;
    bool ok = entries_visit(&producer, KEY_NOTICES, list_notice, listing, &cause) &&
              entries_visit_rejected(&producer, user, list_rejection, listing, &cause);
    producer_close(&producer);
    return ok || problem_set(problem, "%s; the list lacks what Redis has", cause.text);
}

static bool export_user(MYSQL *mysql, const RedisConfig *redis, const char *user, bool as_json,
                        Problem *problem)
{
    PersonalData personal = {.mysql = mysql};
    RowPrinter printer = row_printer_start(PERSON_COLUMNS, as_json);
    PersonListing listing = {&personal, row_printer_add, &printer};
    bool ok = personal_data_set_user(&personal, user, problem) &&
              personal_data_find(&personal, problem) && person_listing_stream(&listing, problem) &&
              row_printer_flush(&printer, problem) && list_queue(&listing, redis, problem) &&
              row_printer_flush(&printer, problem);
    row_printer_free(&printer);
    arena_free(&personal.arena);
    return ok;
}

bool export_run(const Config *config, ExportKind kind, const char *name, bool as_json,
                Problem *problem)
{
    Session session;
    if (!command_sql_open(&session, &config->database, SESSION_READER, problem))
        return false;
    bool ok = kind == EXPORT_USER
                  ? export_user(session.mysql, &config->redis, name, as_json, problem)
                  : export_event(session.mysql, kind, name, as_json, problem);
    mysql_close(session.mysql);
    return ok;
}
