/* One input for the fuzzers. With -fsanitize=fuzzer, fuzz.c is a whole libFuzzer target. */
#ifndef ROOF_TESTS_TWINS_FUZZ_H
#define ROOF_TESTS_TWINS_FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* Aborts on a fault. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* How many twins it has made so far. */
extern size_t fuzz_twins_made;

#endif
