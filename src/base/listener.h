/* Opening a TCP port to listen on. */
#pragma once

#include "base/problem.h"

/* `text` must be a valid host:port. Returns a non-blocking socket for the caller to own, or -1. */
int listener_open(const char *text, Problem *problem);
