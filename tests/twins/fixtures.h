/* What the tests of twins put in the place of a loaded program. */
#ifndef ROOF_TESTS_TWINS_FIXTURES_H
#define ROOF_TESTS_TWINS_FIXTURES_H

#include "collector/code/elf.h"

#define FIXTURE_BOARD UINT64_C(0x7f1280200000)

/* A whole file, to be freed. It exits if there is none. */
struct bytes fixture_read(const char *path);

/* An address made from the name. Names that start with $ or "hidden" have none. */
uint64_t fixture_variable(void *unused, const char *name, uint64_t size);

#endif
