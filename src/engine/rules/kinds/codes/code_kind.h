/* A pool of codes, as the other rules see it. */
#pragma once

#include "rules/kinds/codes/code_rows.h"
#include "rules/kinds/kind.h"

extern const Kind CODE_KIND;

/* For the pool's own ops. The first looks the request's `code` up, which must exist. */
Result code_find(Context *context, Event *event, const Request *request, Code **code);
Result code_refuse_taken(const Event *event, const Code *code);
