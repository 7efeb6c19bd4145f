#include "worker/metrics.h"

#include "base/memory.h"

static const double SECONDS_BOUNDS[] = {0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
                                        0.1,    0.25,  0.5,    1,     2.5,  5,     10};
static const double BATCH_BOUNDS[] = {1,   2,   4,    8,    16,   32,   64,   128, 256,
                                      512, 768, 1024, 1536, 2048, 2560, 3072, 4096};

_Static_assert(COUNT_OF(SECONDS_BOUNDS) <= MOST_HISTOGRAM_BOUNDS &&
                   COUNT_OF(BATCH_BOUNDS) <= MOST_HISTOGRAM_BOUNDS,
               "each bound needs a count");

void metrics_init(Metrics *metrics)
{
    *metrics = (Metrics){
        .decision_seconds = {SECONDS_BOUNDS, COUNT_OF(SECONDS_BOUNDS)},
        .batch_requests = {BATCH_BOUNDS, COUNT_OF(BATCH_BOUNDS)},
    };
}

void histogram_observe(Histogram *histogram, double value)
{
    size_t bucket = 0;
    while (bucket < histogram->bound_count && value > histogram->bounds[bucket])
        bucket++;
    histogram->counts[bucket]++;
    histogram->sum += value;
}
