#include "rules/kinds/plain/plain_kind.h"

const Kind PLAIN_KIND = {.most_quantity = MAX_QUANTITY};
