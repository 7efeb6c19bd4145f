#include "base/outage.h"

#include <ctype.h>

#include "base/log.h"
#include "base/memory.h"

/* Servers put row numbers and the like in their messages, which do not make a new cause. */
static uint64_t hash_without_digits(const char *cause)
{
    uint64_t hash = 0;
    for (; *cause; cause++)
        if (!isdigit((uint8_t)*cause))
            hash = hash * 31 + (uint8_t)*cause;
    return hash;
}

void outage_report(Outage *outage, const char *cause)
{
    uint64_t hash = hash_without_digits(cause);
    problem_set(&outage->latest, "%s", cause);
    for (unsigned i = 0; i < outage->cause_count; i++)
        if (outage->causes[i] == hash)
            return;
    if (outage->cause_count == COUNT_OF(outage->causes))
        return;
    outage->causes[outage->cause_count++] = hash;
    log_error("%s: %s", outage->subject, cause);
}

void outage_prolong(Outage *outage, uint64_t now_ms)
{
    outage->lasts_until_ms = now_ms + 2500;
}

void outage_note_success(Outage *outage, uint64_t now_ms)
{
    if (!outage_is_on(outage) || now_ms < outage->lasts_until_ms)
        return;
    log_info("%s: working again", outage->subject);
    outage->cause_count = 0;
}
