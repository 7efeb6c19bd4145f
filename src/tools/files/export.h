/* Printing an event's rows, or all that is held of a user, as CSV or JSON Lines. It blocks. */
#pragma once

#include "base/config.h"
#include "base/problem.h"

typedef enum {
    EXPORT_ROSTER,
    EXPORT_FULL_ROSTER,
    EXPORT_CODES,
    EXPORT_SEATS,
    EXPORT_DRAW,
    EXPORT_DRAW_OUTCOMES,
    EXPORT_ORDERS,
    EXPORT_USER,
} ExportKind;

/* `name` is the event, or for EXPORT_USER the user. For EXPORT_ORDERS it may be NULL. */
bool export_run(const Config *config, ExportKind kind, const char *name, bool as_json,
                Problem *problem);
