#include <stdlib.h>

#include "files/table/row_printer.h"
#include "producer/entries.h"
#include "producer/rejections.h"
#include "queue/keys.h"
#include "reports/command_sql.h"
#include "reports/person_listing.h"
#include "terminal/command.h"

enum {
    FLAG_FULL,
    FLAG_CODES,
    FLAG_SEATS,
    FLAG_DRAW,
    FLAG_OUTCOMES,
    FLAG_USER,
    FLAG_JSON,
};

static const Listing *choose_draw_listing(EventFacts facts, bool has_outcomes)
{
    if (!facts.has_digest)
        command_warn("the entries have not closed yet, so this list may still change");
    if (has_outcomes)
        return facts.has_ranks ? &DRAW_OUTCOME_LISTING : &ENTRY_OUTCOME_LISTING;
    return facts.has_ranks ? &DRAW_LISTING : &ENTRY_LISTING;
}

/* Returns NULL if the event has no such rows. */
static const Listing *choose_listing(const Invocation *invocation, EventFacts facts,
                                     Problem *problem)
{
    const char *const *flags = invocation->flags;
    const char *lacking = flags[FLAG_CODES] && !facts.is_pool     ? "is not a code pool"
                          : flags[FLAG_SEATS] && !facts.is_seated ? "has no numbered seats"
                          : flags[FLAG_DRAW] && !facts.is_lottery ? "has no lottery"
                                                                  : NULL;
    if (lacking) {
        problem_set(problem, "\"%s\" %s", invocation->operands[0], lacking);
        return NULL;
    }
    return flags[FLAG_DRAW]    ? choose_draw_listing(facts, flags[FLAG_OUTCOMES])
           : flags[FLAG_CODES] ? &CODE_LISTING
           : flags[FLAG_SEATS] ? &SEAT_LISTING
           : flags[FLAG_FULL]  ? &FULL_ROSTER_LISTING
                               : &ROSTER_LISTING;
}

static bool export_event(const Invocation *invocation, MYSQL *mysql, Problem *problem)
{
    const char *event = invocation->operands[0];
    EventFacts facts;
    const Listing *listing = listing_read_facts(mysql, event, &facts, problem)
                                 ? choose_listing(invocation, facts, problem)
                                 : NULL;
    if (!listing)
        return false;
    RowPrinter printer = row_printer_start(listing->columns, invocation->flags[FLAG_JSON]);
    bool ok = listing_stream(mysql, listing, event, row_printer_add, &printer, problem) &&
              row_printer_flush(&printer, problem);
    row_printer_free(&printer);
    return ok;
}

static bool list_notices(PersonListing *listing, Producer *producer, EntryPage *page,
                         Problem *problem)
{
    const char *before_id = NULL;
    do {
        if (!entries_read_before(producer, KEY_NOTICES, before_id, page, problem))
            return false;
        EACH (const Entry, entry, page->entries) {
            before_id = entry->id;
            if (!person_listing_add_notice(listing, entry->json, problem))
                return false;
        }
    } while (page->entries.count);
    return true;
}

static bool list_rejections(PersonListing *listing, Producer *producer, EntryPage *page,
                            Problem *problem)
{
    if (!entries_read_rejected(producer, page, problem))
        return false;
    EACH (const Entry, entry, page->entries)
        if (rejection_names_user(entry->json, listing->personal->user.folded) &&
            !person_listing_add_rejection(listing, entry->json, problem))
            return false;
    return true;
}

static bool list_queue(PersonListing *listing, const RedisConfig *config, Problem *problem)
{
    Producer producer = {.config = config};
    EntryPage page = {0};
    Problem cause;
    bool ok = list_notices(listing, &producer, &page, &cause) &&
              list_rejections(listing, &producer, &page, &cause);
    entries_free(&page);
    producer_close(&producer);
    return ok || problem_set(problem, "%s; the list lacks what Redis has", cause.text);
}

static bool export_user(const Invocation *invocation, MYSQL *mysql, Problem *problem)
{
    PersonalData personal = {.mysql = mysql};
    RowPrinter printer = row_printer_start(PERSON_COLUMNS, invocation->flags[FLAG_JSON]);
    PersonListing listing = {&personal, row_printer_add, &printer};
    bool ok = personal_data_set_user(&personal, invocation->flags[FLAG_USER], problem) &&
              personal_data_find(&personal, problem) && person_listing_stream(&listing, problem) &&
              row_printer_flush(&printer, problem) &&
              list_queue(&listing, &invocation->config->redis, problem) &&
              row_printer_flush(&printer, problem);
    row_printer_free(&printer);
    arena_free(&personal.arena);
    return ok;
}

/* Returns NULL if the words go together. */
static const char *find_misuse(const Invocation *invocation)
{
    const char *const *flags = invocation->flags;
    if (!!flags[FLAG_FULL] + !!flags[FLAG_CODES] + !!flags[FLAG_SEATS] + !!flags[FLAG_DRAW] +
            !!flags[FLAG_USER] >
        1)
        return "export takes only one of --full, --codes, --seats, --draw and --user";
    if (flags[FLAG_OUTCOMES] && !flags[FLAG_DRAW])
        return "--outcomes goes with --draw";
    if (!flags[FLAG_USER] == !invocation->operand_count)
        return "export takes EVENT, or else --user USER; see headcount export --help";
    return NULL;
}

static int export_main(const Invocation *invocation)
{
    const char *misuse = find_misuse(invocation);
    if (misuse)
        return command_fail("%s", misuse);
    Session session;
    Problem problem;
    if (!command_sql_open(&session, &invocation->config->database, SESSION_READER, &problem))
        return command_fail("%s", problem.text);
    bool ok = invocation->flags[FLAG_USER] ? export_user(invocation, session.mysql, &problem)
                                           : export_event(invocation, session.mysql, &problem);
    mysql_close(session.mysql);
    return ok ? EXIT_SUCCESS : command_fail("%s", problem.text);
}

const Command EXPORT_COMMAND = {
    .name = "export",
    .operands = "[EVENT]",
    .summary = "Print an event's registrations, codes, seats or draw, or a user's data",
    .most_operands = 1,
    .flags[FLAG_FULL] = {"full", NULL, "add seats, codes, check-ins and positions in line"},
    .flags[FLAG_CODES] = {"codes", NULL, "print a pool's codes, not its registrations"},
    .flags[FLAG_SEATS] = {"seats", NULL, "print its seats"},
    .flags[FLAG_DRAW] = {"draw", NULL, "print its lottery's entries, with their ranks"},
    .flags[FLAG_OUTCOMES] = {"outcomes", NULL,
                             "with --draw, add what each asks for, and its status"},
    .flags[FLAG_USER] = {"user", "USER", "print all that is held of USER, in place of an EVENT"},
    .flags[FLAG_JSON] = {"json", NULL, "print one JSON object a line, not CSV"},
    .run = export_main,
};
