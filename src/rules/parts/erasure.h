/* What erasing a user does to each of an event's rows. operation.h runs the stages. */
#pragma once

#include "rules/parts/operation_stage.h"

#define ERASURE_STAGE_COUNT 5

/* An operation stores how far it is, so a new stage goes at the end. */
extern const Stage ERASURE_STAGES[ERASURE_STAGE_COUNT];
