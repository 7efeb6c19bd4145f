/* Trying out all that the daemon needs of a Redis, without touching the queue. It blocks. */
#pragma once

#include "queue/locate.h"

bool redis_self_test(Located *located, const char *prefix, bool has_feed, Problem *problem);
