/* The ops on a pool's codes. `redeem` shares its name with a check-in, so it is declared there. */
#pragma once

#include "rules/ops/op.h"

Rule code_get;
Rule code_redeem;
Rule code_unredeem;
