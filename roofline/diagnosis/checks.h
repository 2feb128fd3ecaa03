/* The causes, grouped by the link of the chain where they lie. diagnose.c puts them in order. */
#ifndef ROOF_DIAGNOSIS_CHECKS_H
#define ROOF_DIAGNOSIS_CHECKS_H

#include "roofline/diagnosis/causes.h"
#include "roofline/diagnosis/refusal.h"

/* The GPU, the driver and libcuda. With a refusal, CUDA did not start, and a cause is added. */
void roof_check_driver(struct roof_diagnosis *diagnosis, const struct roof_refusal *refusal);

/* With `refused`, the driver has said that permission is lacking, and a cause is added. */
void roof_check_permission(struct roof_diagnosis *diagnosis, bool refused);

/* With `refused`, the driver has said that the counters are busy, and the cause is added. */
void roof_check_busy(struct roof_diagnosis *diagnosis, bool refused);

/* True if the GPU is too old for counters, or for the refusal's CUPTI. `refusal` may be NULL. */
bool roof_check_chip(struct roof_diagnosis *diagnosis, const struct roof_refusal *refusal);

/* The release of CUDA, as 12090, whose CUPTI suits this driver and GPU best; 0 if unknown. */
int roof_cupti_wanted(const struct roof_machine *machine, int driver_version);

/* A set-up without counters, by its id. False if the id is not known. */
bool roof_add_unsupported(struct roof_diagnosis *diagnosis, const char *id, int status);

void roof_add_other_subscriber(struct roof_diagnosis *diagnosis, const char *holder);
void roof_add_cupti_missing(struct roof_diagnosis *diagnosis, const struct roof_refusal *refusal);
void roof_add_cupti_too_new(struct roof_diagnosis *diagnosis, const struct roof_refusal *refusal);
void roof_add_cupti_too_old(struct roof_diagnosis *diagnosis, const struct roof_refusal *refusal);

#endif
