/* Opening a sandbox, saying where it is, and obeying the lines of standard input until they end. */
#pragma once

#include "base/problem.h"

bool dialogue_run(bool announces_in_json, Problem *problem);
