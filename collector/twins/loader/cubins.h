/*
 * Keeps the program's cubins, packed, and finds the one that a function came from. It also keeps
 * account of the host's memory, and drops the cubins that were used longest ago to make room.
 * Safe from any thread.
 */
#ifndef ROOF_TWINS_CUBINS_H
#define ROOF_TWINS_CUBINS_H

#include "collector/code/elf.h"
#include "collector/twins/loader/driver.h"

/* twins.h says what these are for. */
void cubins_remember(CUcontext context, uint32_t module_id, struct bytes image);
void cubins_note_gap(void);
void cubins_expect(void);
bool cubins_await_name(void);
void cubins_name(CUmodule handle);

/* Returns the hash of that module's cubin, or 0. */
uint64_t cubins_forget_module(CUcontext context, uint32_t module_id);
void cubins_forget_context(CUcontext context);

/* Gives what unpack_for() does, and the cubin's hash. */
bool cubins_find(CUmodule module, const char *symbol, struct bytes *image, uint64_t *hash,
                 struct why *why);

/* For the twins' own use of the host's memory. */
bool cubins_reserve(size_t bytes);
void cubins_release(size_t bytes);

#endif
