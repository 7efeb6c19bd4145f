/* The metrics as text in Prometheus's exposition format. No label holds an event or a user. */
#pragma once

#include "base/buffer.h"
#include "worker/metrics.h"

#define METRICS_TEXT_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

void metrics_text_write(Buffer *out, const Metrics *metrics);
