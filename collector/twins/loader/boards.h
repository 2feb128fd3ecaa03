/*
 * One context's boards, and the launches that use them. Twins share boards, so a board serves one
 * stream at a time, whose order keeps the launches apart.
 */
#ifndef ROOF_TWINS_BOARDS_H
#define ROOF_TWINS_BOARDS_H

#include "collector/twins/board.h"
#include "collector/twins/counts.h"
#include "collector/twins/loader/driver.h"

struct board;

/* The GPU's memory that boards_assign() may take for this, at most. */
size_t boards_cost(CUcontext context, bool is_large);
/*
 * Picks a board for a twin, and counts the twin's own bytes against the context's limit. The
 * context must be current. One thread at a time.
 */
struct board *boards_assign(CUcontext context, bool is_large, size_t bytes, struct why *why);
void board_unassign(struct board *board, size_t bytes);
void boards_forget_context(CUcontext context);
/* Their contents may be any now. */
void boards_note_restore(void);

CUdeviceptr board_address(const struct board *board);

/* A launch, from before it is made until its counts are taken. */
struct twin_run;

/* Keeps the board for one launch, up to run_end() or run_cancel(). */
struct twin_run *run_begin(struct board *board, CUstream stream, const struct legend *legend,
                           struct bytes arguments, struct why *why);
/* The last step before the launch. If it succeeds, the run can't be cancelled. */
bool run_ready(struct twin_run *run, struct why *why);
void run_cancel(struct twin_run *run);
void run_end(struct twin_run *run);
/* Frees the run if it returns true. */
bool run_poll(struct twin_run *run, struct twin_counts *counts);

#endif
