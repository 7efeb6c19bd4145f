#include "worker/metrics_text.h"

#include <inttypes.h>

static const char *const RETRY_NAMES[RETRY_COUNT] = {
    [RETRY_LOCKED] = "locked", [RETRY_CONFLICT] = "conflict", [RETRY_REPEAT] = "repeat",
    [RETRY_DATA] = "data",     [RETRY_OUTAGE] = "outage",
};

/* A metric whose header is written, and whose samples follow. */
typedef struct {
    Buffer *out;
    const char *name;
} Family;

static Family declare(Buffer *out, const char *type, const char *name, const char *help)
{
    buffer_format(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
    return (Family){out, name};
}

static Family counter(Buffer *out, const char *name, const char *help)
{
    return declare(out, "counter", name, help);
}

static Family gauge(Buffer *out, const char *name, const char *help)
{
    return declare(out, "gauge", name, help);
}

static void add_sample(Family family, uint64_t value)
{
    buffer_format(family.out, "%s %" PRIu64 "\n", family.name, value);
}

static void add_labelled(Family family, const char *label, const char *text, uint64_t value)
{
    buffer_format(family.out, "%s{%s=\"%s\"} %" PRIu64 "\n", family.name, label, text, value);
}

static void add_histogram(Buffer *out, const char *name, const char *help, const Histogram *values)
{
    declare(out, "histogram", name, help);
    uint64_t count = 0;
    for (size_t i = 0; i < values->bound_count; i++) {
        count += values->counts[i];
        buffer_format(out, "%s_bucket{le=\"%g\"} %" PRIu64 "\n", name, values->bounds[i], count);
    }
    count += values->counts[values->bound_count];
    buffer_format(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", name, count);
    buffer_format(out, "%s_sum %.6f\n%s_count %" PRIu64 "\n", name, values->sum, name, count);
}

/* Most pairs of an op and a status never occur, so a pair appears with its first request. The two
 * statuses that alerts watch start at zero, because Prometheus's increase() misses the first step
 * of a new series. */
static void add_requests(Family family, const Metrics *metrics)
{
    for (int op = 0; op < OP_ORDER_LINE; op++) {
        for (int status = 0; status < STATUS_COUNT; status++) {
            uint64_t count = metrics->requests[op][status];
            if (count || status == STATUS_ERROR || status == STATUS_BUSY)
                buffer_format(family.out, "%s{op=\"%s\",status=\"%s\"} %" PRIu64 "\n", family.name,
                              op_name(op), status_name(status), count);
        }
    }
}

static void add_counters(Buffer *out, const Metrics *metrics)
{
    add_requests(counter(out, "headcount_requests_total", "Requests answered."), metrics);
    add_sample(counter(out, "headcount_rejected_total", "Messages that could not be answered."),
               metrics->rejected);
    add_sample(counter(out, "headcount_notices_total", "Notices delivered to the stream."),
               metrics->delivered[STREAM_NOTICES]);
    add_sample(counter(out, "headcount_changes_total", "Changes delivered to the feed."),
               metrics->delivered[STREAM_CHANGES]);
    Family retries = counter(out, "headcount_retries_total", "Work that had to be tried again.");
    for (int cause = 0; cause < RETRY_COUNT; cause++)
        add_labelled(retries, "cause", RETRY_NAMES[cause], metrics->retries[cause]);
    Family overlaps = counter(out, "headcount_overlapped_batches_total",
                              "Transactions that began before the one before them had committed.");
    add_labelled(overlaps, "outcome", "committed", metrics->overlaps[OVERLAP_COMMITTED]);
    add_labelled(overlaps, "outcome", "discarded", metrics->overlaps[OVERLAP_DISCARDED]);
    add_sample(
        counter(out, "headcount_recoveries_total", "Times work in flight was taken up anew."),
        metrics->recoveries);
}

static void add_gauges(Buffer *out, const Metrics *metrics)
{
    add_sample(gauge(out, "headcount_backlog_requests", "Requests waiting in the request list."),
               metrics->backlog);
    add_sample(gauge(out, "headcount_in_flight_requests", "Requests claimed and not yet answered."),
               metrics->in_flight);
    Family connections = gauge(out, "headcount_database_connections", "Open database connections.");
    add_labelled(connections, "state", "idle",
                 metrics->connections_open - metrics->connections_busy);
    add_labelled(connections, "state", "busy", metrics->connections_busy);
    add_sample(gauge(out, "headcount_lease_held", "1 while this daemon is the active one."),
               metrics->role == ROLE_ACTIVE);
    Family servers = gauge(out, "headcount_server_up", "1 while the server is reachable.");
    add_labelled(servers, "server", "redis", metrics->redis_up);
    add_labelled(servers, "server", "database", metrics->database_up);
    add_sample(gauge(out, "headcount_stalled", "1 while requests wait and none is answered."),
               metrics->stalled);
    add_sample(gauge(out, "headcount_halted", "1 while the database is behind the queue's mark."),
               metrics->role == ROLE_HALTED);
    add_labelled(gauge(out, "headcount_build_info", "Always 1."), "version", HEADCOUNT_VERSION, 1);
}

void metrics_text_write(Buffer *out, const Metrics *metrics)
{
    add_counters(out, metrics);
    add_histogram(out, "headcount_decision_seconds", "From a request's claim to its commit.",
                  &metrics->decision_seconds);
    add_histogram(out, "headcount_batch_requests", "Requests in one transaction.",
                  &metrics->batch_requests);
    add_gauges(out, metrics);
}
