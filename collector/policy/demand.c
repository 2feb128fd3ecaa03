#include "collector/policy/demand.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/log.h"
#include "collector/profile/estimate.h"
#include "collector/profile/profile.h"
#include "collector/thresholds.h"

struct demand {
    /* No decision is needed before this many launches, unless the group's revision changes. */
    uint64_t rests_until;
    unsigned revision;
    enum reason reason, told;
    unsigned missing;
    struct group *next_wishing;
    bool is_listed;
    struct wish {
        float gain;
        int8_t setting;
    } wishes[ROLES];
    struct progress {
        double error; /* after the latest sample */
        unsigned taken, fruitless;
    } progress[ROLES];
};

static struct demand *demand_of(struct group *group)
{
    return group->demand ? group->demand : (group->demand = calloc(1, sizeof *group->demand));
}

bool demand_is_open(const struct group *group)
{
    const struct demand *demand = group->demand;
    return !demand || group->launches >= demand->rests_until || group->revision != demand->revision;
}

struct band demand_present_band(const struct profile *profile, const struct group *group)
{
    double expected = group_expected_ns(group);
    bool split = !group_is_disturbed(profile, group);
    struct band band;
    for (size_t next = 0; (band = durations_next_band(&group->durations, &next, split)).count;) {
        if (expected <= (1 + JITTER_SHARE) * band.most_ns)
            return band;
    }
    return band_at(expected);
}

/* The share of the estimate that one more sample is expected to set right. */
static double error_to_remove(const struct group *group, struct evidence evidence, enum role role,
                              int mode)
{
    bool traffic = role == ROLE_TRAFFIC;
    /* A pass can't stay open from one launch of a graph to the next, so its first nodes stay cold.
     */
    bool cold =
        traffic && evidence.quality != QUALITY_WARM && !(group->in_graph && evidence.used > 1);
    if (mode == ROOF_MODE_REPLAY)
        return evidence.borrowed;
    if (mode == ROOF_MODE_EVERY && group->family->coarsened)
        return 0;
    if (mode == ROOF_MODE_EVERY)
        return evidence.borrowed || cold || (traffic && evidence.used < REFERENCE_SAMPLES);
    if (evidence.borrowed)
        return ERROR_OF_BORROWING + evidence.distance;
    double error = evidence.scatter > GOOD_ENOUGH ? evidence.scatter / (1 + evidence.used) : 0;
    if (cold)
        error = ERROR_OF_COLD_TRAFFIC;
    else if (!traffic && evidence.quality != QUALITY_WARM)
        error = fmax(error, ERROR_OF_FIRST_WORK);
    return fmax(error, evidence.distance > GOOD_ENOUGH ? evidence.distance : 0);
}

/* Each sample in a row that did not lessen the error halves the hope that the next one will. */
static double hope_of(struct progress *progress, unsigned taken, double error)
{
    if (taken != progress->taken)
        *progress = (struct progress){
            error, taken,
            error < (1 - 0.5 / (1 + taken)) * progress->error ? 0 : progress->fruitless + 1};
    return error > 4 * progress->error ? 1 : exp2(-(double)progress->fruitless);
}

struct need demand_review(const struct profile *profile, struct group *group, struct band band,
                          unsigned roles, int mode)
{
    struct need need = {0};
    if (!demand_of(group))
        return need;
    double groups = fmax((double)(profile->group_count - profile->groups_before_focus), 1);
    double even = EVEN_SHARE / (groups * (double)group->family->group_count);
    /* The latest launches have no times yet. */
    double late_ns =
        fmax(((double)group->launches - (double)group->durations.count) * band.mean_ns, 0);
    double in_focus = 1 - group->ns_before_focus / fmax(group->durations.sum_ns, 1);
    unsigned unread = 0;
    const struct sample *latest = group->samples;
    bool just_counted =
        latest && latest->launch + 1 + hash_add(0, latest->launch) % 2 >= group->launches;
    for (enum role role = 0; role < ROLES; role++) {
        if (!(roles & role_bit(role)))
            continue;
        struct evidence evidence = estimate(profile, group, band, role, NULL);
        double band_ns = fmax(band.count * band.mean_ns, 0), error = 1;
        if (evidence.used)
            error = error_to_remove(group, evidence, role, mode);
        need.pausing |= evidence.taken && just_counted ? role_bit(role) : 0;
        need.gain[role] =
            ((late_ns + in_focus * band_ns) / (profile->all_ns + late_ns + LEAST_RUN_NS) +
             (evidence.used && late_ns + band_ns ? 0 : even)) *
            error * hope_of(&group->demand->progress[role], evidence.taken, error);
        need.missing |= evidence.used ? 0 : role_bit(role);
        unread |= evidence.unread && !evidence.borrowed ? role_bit(role) : 0;
    }
    /* The traffic pass shows whether there is tensor work, and a tensor pass of which type. */
    need.unread = unread & role_bit(ROLE_TENSOR) ||
                  (unread & role_bit(ROLE_TRAFFIC) && need.missing & role_bit(ROLE_TENSOR));
    need.untimed = need.missing && group->launches > 1 && isnan(group_expected_ns(group));
    return need;
}

/* An even rest could keep in step with durations that repeat, and always sample the same. */
static void conclude(struct group *group, struct demand *demand, enum reason reason, bool rests)
{
    if (reason != demand->told && reason > REASON_NOT_YET)
        log_detail("%.60s is not counted: %s", kernel_of(group)->name,
                   reason_text(demand->told = reason));
    demand->reason = reason;
    demand->revision = group->revision;
    demand->rests_until =
        rests ? group->launches + 1 + hash_add(0, group->launches) % (1 + group->launches / 4) : 0;
}

/* A set-up is paid for by all groups that wish it, so none of them may rest through it. */
static void wake_those_wishing(const struct survey *survey, int setting)
{
    for (struct group *group = survey->wishing; group; group = group->demand->next_wishing) {
        for (enum role role = 0; role < ROLES; role++) {
            struct wish wish = group->demand->wishes[role];
            if (wish.gain > 0 && wish.setting == setting)
                group->demand->rests_until = 0;
        }
    }
}

void demand_record(struct survey *survey, struct group *group, const struct situation *situation,
                   struct decision decision)
{
    struct demand *demand = demand_of(group);
    if (!demand)
        return;
    demand->missing = situation->need.missing;
    memset(demand->wishes, 0, sizeof demand->wishes);
    for (size_t i = 0; i < situation->offer_count; i++) {
        const struct offer *offer = &situation->offers[i];
        enum role role = (enum role)__builtin_ctz(offer->roles);
        if (offer->setting >= 0 && offer->roles == role_bit(role) && offer->roles & decision.wished)
            demand->wishes[role] =
                (struct wish){(float)policy_net_gain(situation, offer), (int8_t)offer->setting};
    }
    if (decision.wished && !demand->is_listed) {
        demand->is_listed = true;
        demand->next_wishing = survey->wishing;
        survey->wishing = group;
    }
    conclude(group, demand, decision.reason, !decision.ask_again);
    if (decision.action == ACTION_MEASURE && decision.offer.cost.setup_seconds > 0)
        wake_those_wishing(survey, decision.offer.setting);
}

void demand_refuse(struct group *group, enum reason reason)
{
    struct demand *demand = demand_of(group);
    if (!demand)
        return;
    memset(demand->wishes, 0, sizeof demand->wishes);
    conclude(group, demand, reason, reason != REASON_BUSY);
}

enum reason demand_reason(const struct group *group)
{
    return group->demand ? group->demand->reason : REASON_NONE;
}

static bool has_wishes(const struct demand *demand)
{
    enum role role = 0;
    while (role < ROLES && demand->wishes[role].gain == 0)
        role++;
    return role < ROLES;
}

static bool is_expected_back(const struct profile *profile, const struct group *group)
{
    uint64_t absence = profile->now - group->last_seen;
    return absence <= group->longest_gap + group->longest_gap / 8 && absence <= IDLE_LAUNCHES;
}

static void add_wishes(struct survey *survey, const struct demand *demand)
{
    for (enum role role = 0; role < ROLES; role++) {
        struct wish wish = demand->wishes[role];
        struct interest *interest = &survey->of_setting[wish.setting];
        interest->gain += wish.gain;
        interest->of_cause |= wish.gain > 0 && CAUSE_ROLES & role_bit(role);
        interest->lacking |= wish.gain > 0 && demand->missing & role_bit(role);
    }
}

/* With many groups it stands for a few launches, so that its cost for each is bounded. */
void demand_survey(const struct profile *profile, struct survey *survey)
{
    if (profile->now < survey->stands_until)
        return;
    survey->stands_until = profile->now + profile->group_count / 64;
    memset(survey->of_setting, 0, sizeof survey->of_setting);
    for (struct group **link = &survey->wishing, *group; (group = *link);) {
        struct demand *demand = group->demand;
        demand->is_listed = has_wishes(demand);
        if (demand->is_listed)
            link = &demand->next_wishing;
        else
            *link = demand->next_wishing;
        if (is_expected_back(profile, group))
            add_wishes(survey, demand);
    }
}

/* A loop, such as that over a model's layers, is often a part of a longer one. */
bool demand_may_grow(const struct profile *profile)
{
    uint64_t quiet = profile->now - profile->last_new_kernel;
    return profile_loops(profile) && quiet < LONGEST_PATIENCE &&
           quiet < 2 * profile->last_new_kernel;
}
