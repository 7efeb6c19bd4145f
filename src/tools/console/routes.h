/* Who gets in, and which handler answers which path. */
#pragma once

#include "console/http.h"

/* An HttpHandler, whose context is the Console. */
void routes_handle(Exchange *exchange, void *context);
