/* What each group would gain from more samples, as the policy is told it. Under the lock. */
#ifndef ROOF_COLLECTOR_DEMAND_H
#define ROOF_COLLECTOR_DEMAND_H

#include "collector/policy/policy.h"

/* Whether the group's latest launch needs a decision. This is the steady path's only question. */
bool demand_is_open(const struct group *group);

/* The launches that take as long as the next one is expected to. */
struct band demand_present_band(const struct profile *profile, const struct group *group);

/* `band` is the present one. */
struct need demand_review(const struct profile *profile, struct group *group, struct band band,
                          unsigned roles, int mode);

struct survey {
    struct interest of_setting[MAX_SETTINGS];
    uint64_t stands_until;
    struct group *wishing; /* lists all groups with wishes, which are few late in a run */
};

/* Keeps the outcome, for the other groups' decisions and for the group's row. */
void demand_record(struct survey *survey, struct group *group, const struct situation *situation,
                   struct decision decision);
/* For a group that never came to a decision. */
void demand_refuse(struct group *group, enum reason reason);
enum reason demand_reason(const struct group *group);

/* Brings up to date what the groups that are expected back need. It leaves the costs alone. */
void demand_survey(const struct profile *profile, struct survey *survey);

/* Whether the program's loop may yet show more kernels. */
bool demand_may_grow(const struct profile *profile);

#endif
