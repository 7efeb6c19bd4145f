/* A request written on the command line, as KEY=VALUE and KEY:=JSON words. */
#pragma once

#include "base/buffer.h"
#include "base/problem.h"

/* Adds the words as one JSON object. Whether its fields make sense is for the daemon to say. */
bool words_to_json(Buffer *out, char *const *texts, int count, Problem *problem);
