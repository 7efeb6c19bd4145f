/* What erasing a user does to each of an event's rows. operation.h runs the stages. */
#pragma once

#include "rules/operations/operation_stage.h"

extern const OperationKind ERASURE;
