/*
 * Decides what is done with one launch. It is a pure function of what it is told: it weighs what
 * each way of measuring would cost against the GPU time that it would explain.
 */
#ifndef ROOF_COLLECTOR_POLICY_H
#define ROOF_COLLECTOR_POLICY_H

#include "collector/profile/samples.h"

#define MAX_OFFERS 18
#define MAX_SETTINGS 64

/* Why a launch is not measured. Of several reasons, the latest in this list is given. */
enum reason {
    REASON_NONE,
    REASON_NOT_NEEDED,
    REASON_NOT_WORTH_IT,
    REASON_NOT_YET,
    REASON_HOST_MEMORY,
    REASON_SIDE_EFFECTS,
    REASON_NO_MEMORY,
    REASON_BUDGET,
    REASON_BUSY,
    REASON_WAITS,
    REASON_NO_TWIN,
    REASON_UNCOUNTABLE,
};

const char *reason_text(enum reason reason);

struct cost {
    double setup_seconds; /* to get the counters from their present setting to this one */
    double seconds;       /* for this launch */
    double device_bytes;
    double spilling_bytes; /* on the device if they fit, and else on the host */
};

/* One way to measure the launch. */
struct offer {
    const struct source *source;
    unsigned roles;
    int setting; /* of the counters; launches with the same one share a set-up. Or -1. */
    struct cost cost;
    bool repeats;     /* the launch, after restoring the GPU's memory */
    bool is_only_way; /* to some role, so that no later launch will do */
    bool stops;       /* the GPU first */
    double
        worth; /* the share of the need's gain that it brings beyond the other offers; 0 for all */
    enum reason obstacle;
};

/* What the launch's group lacks. */
struct need {
    double gain[ROLES]; /* the share of all GPU time that one more sample would explain */
    unsigned missing;   /* the roles that have no estimate at all */
    unsigned pausing;   /* those that wait for an uncounted launch, which gives a duration */
    bool unread;        /* what it needs next depends on counts that wait in the open window */
    bool untimed;       /* the host is so far ahead that none of its launches has a duration yet */
};

/* What the groups that are expected back need of one setting. */
struct interest {
    double gain, setup_seconds;
    bool lacking;  /* some have no estimate without it */
    bool of_cause; /* it gives only the evidence for a cause */
};

struct situation {
    int mode;
    struct need need;
    struct offer offers[MAX_OFFERS];
    size_t offer_count;
    const struct interest *others; /* one for each setting */
    int setting;                   /* the present one, or -1 */
    bool likely_to_return, more_kernels_may_come;

    double run_seconds, seconds_left, replay_seconds_left;
    double cause_replay_seconds_left;
    double free_device_bytes, free_host_bytes;
};

enum action {
    ACTION_NONE,
    ACTION_MEASURE,
    ACTION_READ, /* the open window */
    ACTION_WAIT, /* for the GPU, whose work gives the durations */
};

struct decision {
    enum action action;
    struct offer offer;
    double gain;
    enum reason reason; /* why counts are missing, or would still be after this launch */
    unsigned wished;    /* the roles that are worth a launch once the counters are set for them */
    bool beyond_budget; /* that of all counting, and not only that of the replays */
    bool ask_again;     /* at the group's next launch */
};

struct decision policy_decide(const struct situation *now);

/* What is left of an offer's gain, after its own launch, to pay for a set-up. */
double policy_net_gain(const struct situation *now, const struct offer *offer);

#endif
