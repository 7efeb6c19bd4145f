#include "worker/metrics.h"

static const double SECONDS_BOUNDS[HISTOGRAM_BUCKETS] = {
    0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10};
static const double BATCH_BOUNDS[HISTOGRAM_BUCKETS] = {1,   2,   4,   8,   16,   32,   64,
                                                       128, 256, 512, 768, 1024, 1536, 2048};

void metrics_init(Metrics *metrics)
{
    *metrics = (Metrics){
        .decision_seconds.bounds = SECONDS_BOUNDS,
        .batch_requests.bounds = BATCH_BOUNDS,
    };
}

void histogram_observe(Histogram *histogram, double value)
{
    int bucket = 0;
    while (bucket < HISTOGRAM_BUCKETS && value > histogram->bounds[bucket])
        bucket++;
    histogram->counts[bucket]++;
    histogram->sum += value;
}
