/* A pool of codes, as the other rules see it. */
#pragma once

#include "rules/kinds/codes/code_rows.h"
#include "rules/kinds/kind.h"

extern const Kind CODE_KIND;

/* Looks the request's `code` up, and refuses one that the pool lacks. */
Result code_find(Context *context, Event *event, const Request *request, Code **code);
Result code_refuse_taken(const Event *event, const Code *code);
