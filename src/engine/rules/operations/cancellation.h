/* What cancelling an event does to its registrations. operation.h runs it. */
#pragma once

#include "rules/operations/operation_stage.h"

extern const OperationKind CANCELLATION;
