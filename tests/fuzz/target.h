/* What each fuzz target defines. It aborts if the input breaks something, and else returns 0. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A target may have mutations of its own, and call libFuzzer's, which only that build links. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most_bytes, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most_bytes) __attribute__((weak));
