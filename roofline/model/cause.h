/* Why a row is under its roof, from its own cells alone. docs/causes.md has the rules. */
#ifndef ROOF_MODEL_CAUSE_H
#define ROOF_MODEL_CAUSE_H

#include "roofline/model/row.h"

/* Several findings share a cause, and differ in their evidence and their cure. */
enum roof_finding {
    ROOF_FOUND_NOTHING,
    ROOF_FOUND_ROOF,
    ROOF_FOUND_SHORT_LAUNCH,
    ROOF_FOUND_MISALIGNMENT,
    ROOF_FOUND_NO_TENSOR_CORES,
    ROOF_FOUND_FEW_BLOCKS,
    ROOF_FOUND_FEW_THREADS,
    ROOF_FOUND_LAST_WAVE,
    ROOF_FOUND_UNEVEN_BLOCKS,
    ROOF_FOUND_FEW_WARPS,
    ROOF_FOUND_SCATTERED_LOADS,
    ROOF_FOUND_SCATTERED_STORES,
    ROOF_FOUND_BANK_CONFLICTS,
    ROOF_FOUND_GLOBAL_ATOMICS,
    ROOF_FOUND_SHARED_ATOMICS,
    ROOF_FOUND_LOCAL_MEMORY,
    ROOF_FOUND_L1,
    ROOF_FOUND_L2,
    ROOF_FOUND_DIVERGENCE,
    ROOF_FOUND_FP64,
    ROOF_FOUND_CONVERSIONS,
    ROOF_FOUND_ISSUE,
    ROOF_FOUND_INTEGERS,
    ROOF_FOUND_SPECIAL_FUNCTIONS,
    ROOF_FINDINGS
};

enum roof_finding roof_finding_of(const struct roof_row *row);

/* As in the column `cause`; "" for nothing. */
const char *roof_cause_name(enum roof_finding finding);

/* The figures that the rules and the advice share. Each is NaN where it is not known. */

double roof_row_blocks(const struct roof_row *row);
double roof_row_block_threads(const struct roof_row *row);
/* As measured, or else as it would be if all blocks took equally long. */
double roof_row_active_sm_percent(const struct roof_row *row);
/* The larger of the counters' figure and the share of L2's bandwidth. */
double roof_row_l2_busy_percent(const struct roof_row *row);
/* How many of a sector's 32 bytes are used, at most. */
double roof_row_load_fill(const struct roof_row *row);
double roof_row_store_fill(const struct roof_row *row);
/* How many times faster the type is that could stand in for its main one; NaN if not much. */
double roof_row_gain_of_type(const struct roof_row *row, enum roof_work kind,
                             enum roof_work faster);
bool roof_row_uses_tensor_cores(const struct roof_row *row);

#endif
