/* Printing the settings, and trying all that the daemon needs of both servers without changing any
 * data. It blocks. */
#pragma once

#include "base/config.h"

/* Prints each problem, and returns whether there was none. */
bool self_test_run(const Config *config);
