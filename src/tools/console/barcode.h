/* A ticket as a QR code, for a page to draw. */
#pragma once

#include "console/http.h"
#include "console/shared.h"

/* Answers with the `rows` of the code for the question's `name`. A row has # for a dark module. */
void barcode_answer(Console *console, Exchange *exchange);
