/* From a machine's files and what the driver answered, to causes in the order to mend them. */
#ifndef ROOF_DIAGNOSIS_DIAGNOSE_H
#define ROOF_DIAGNOSIS_DIAGNOSE_H

#include "roofline/diagnosis/causes.h"
#include "roofline/diagnosis/refusal.h"

/* Adds what the files alone point to, which may be nothing. */
void roof_diagnose_files(struct roof_diagnosis *diagnosis);

/* Adds the causes of a refusal: at least one. */
void roof_diagnose_refusal(struct roof_diagnosis *diagnosis, const struct roof_refusal *refusal);

/* Adds `secure-exec` if the loader would ignore a preload for the program at `path`. */
void roof_diagnose_program(struct roof_diagnosis *diagnosis, const char *path);

#define ROOF_WHAT_TWINS_GIVE                                                                       \
    "twins, which count each kernel's FLOPs and the distinct bytes that it touches. Counters "     \
    "would add the real DRAM, L2 and L1 traffic."

/* Whether there are causes, and they concern only the counters, not times or twins. */
bool roof_only_counters_lack(const struct roof_diagnosis *diagnosis);

#endif
