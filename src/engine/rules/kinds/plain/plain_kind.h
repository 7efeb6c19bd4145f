/* Plain places, which are only counted. */
#pragma once

#include "rules/kinds/kind.h"

extern const Kind PLAIN_KIND;
