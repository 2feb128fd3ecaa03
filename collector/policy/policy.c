#include "collector/policy/policy.h"

#include <math.h>

#include "collector/thresholds.h"

const char *reason_text(enum reason reason)
{
    static const char *const texts[] = {
        [REASON_NONE] = "nothing is in the way",
        [REASON_NOT_NEEDED] = "its counts are good enough",
        [REASON_NOT_WORTH_IT] = "it would cost more than it explains",
        [REASON_NOT_YET] = "a later launch will cost less",
        [REASON_HOST_MEMORY] = "it reaches memory that a replay can't restore",
        [REASON_SIDE_EFFECTS] = "a replay would repeat its printf or malloc",
        [REASON_NO_MEMORY] = "too little memory is free",
        [REASON_BUDGET] = "it would overrun the budget",
        [REASON_BUSY] = "another process or thread has the GPU",
        [REASON_WAITS] = "it may wait for other work, or such work is running",
        [REASON_NO_TWIN] = "it has no twin",
        [REASON_UNCOUNTABLE] = "CUPTI gives no counts for it",
    };
    return texts[reason];
}

static bool has_budget(int mode)
{
    return mode == ROOF_MODE_AUTO || mode == ROOF_MODE_ROTATE;
}

static bool is_worth(const struct situation *now, double gain, double seconds)
{
    return gain > 0 &&
           (!has_budget(now->mode) || gain * (WORTH_SECONDS + now->run_seconds) >= seconds);
}

/* The host holds a copy of the GPU's memory only if the user asked for replays. */
static bool fits_in_memory(const struct situation *now, struct cost cost)
{
    return cost.device_bytes + cost.spilling_bytes <= now->free_device_bytes ||
           (now->mode == ROOF_MODE_REPLAY && cost.device_bytes <= now->free_device_bytes &&
            cost.spilling_bytes <= now->free_host_bytes);
}

static bool seeks_cause(const struct offer *offer)
{
    return offer->roles & CAUSE_ROLES;
}

static bool overruns(const struct situation *now, const struct offer *offer, double seconds_left)
{
    return has_budget(now->mode) && offer->cost.setup_seconds + offer->cost.seconds > seconds_left;
}

static bool is_beyond_budget(const struct situation *now, const struct offer *offer)
{
    if (seeks_cause(offer))
        return overruns(now, offer, now->seconds_left - SECONDS_KEPT_FROM_CAUSES) ||
               (offer->repeats && overruns(now, offer, now->cause_replay_seconds_left));
    return overruns(now, offer, now->seconds_left) ||
           (offer->repeats && overruns(now, offer, now->replay_seconds_left));
}

/*
 * A setting is kept for the groups that still want it and are expected back, and so are those that
 * are cheaper to reach. But nothing waits for further samples that would explain less.
 * Causes wait for all counts that are worth having, and no count that is missing waits for them.
 */
static bool goes_first(const struct situation *now, const struct interest *other,
                       const struct offer *offer, double gain)
{
    bool is_cheaper = other->setup_seconds < offer->cost.setup_seconds;
    if (other->of_cause)
        return is_cheaper && !(offer->roles & now->need.missing);
    return seeks_cause(offer) || (is_cheaper && (other->lacking || other->gain > gain));
}

static bool others_go_first(const struct situation *now, const struct offer *offer, double gain)
{
    for (const struct interest *other = now->others; other < now->others + MAX_SETTINGS; other++) {
        if (goes_first(now, other, offer, gain) && is_worth(now, other->gain, other->setup_seconds))
            return true;
    }
    return false;
}

/* All groups that want a setting of the same cost share in what it takes to get there. */
static double gain_of_setup(const struct situation *now, const struct offer *offer)
{
    double gain = 0;
    for (const struct interest *other = now->others; other < now->others + MAX_SETTINGS; other++) {
        if (other->setup_seconds == offer->cost.setup_seconds &&
            other->of_cause == seeks_cause(offer))
            gain += other->gain;
    }
    return gain;
}

/* To the launch itself. */
static enum reason objection(const struct situation *now, const struct offer *offer, double gain)
{
    if (!(gain > 0))
        return REASON_NOT_NEEDED;
    if (offer->repeats && !offer->is_only_way && now->likely_to_return &&
        now->mode != ROOF_MODE_REPLAY)
        return REASON_NOT_WORTH_IT;
    if (offer->obstacle)
        return offer->obstacle;
    if (!fits_in_memory(now, offer->cost))
        return REASON_NO_MEMORY;
    if (is_beyond_budget(now, offer))
        return REASON_BUDGET;
    return is_worth(now, offer->worth ? offer->worth * gain : gain, offer->cost.seconds)
               ? REASON_NONE
               : REASON_NOT_WORTH_IT;
}

static enum reason objection_to_setup(const struct situation *now, const struct offer *offer,
                                      double gain)
{
    double seconds = offer->cost.setup_seconds, shared = fmax(gain, gain_of_setup(now, offer));
    if (!offer->repeats && offer->roles & now->need.pausing)
        return REASON_NOT_YET;
    if (offer->setting < 0 || seconds == 0)
        return REASON_NONE;
    bool can_wait = !(offer->repeats && seeks_cause(offer));
    if ((now->more_kernels_may_come && gain < DOMINANT_SHARE && offer->setting != now->setting) ||
        (can_wait && others_go_first(now, offer, shared)))
        return REASON_NOT_YET;
    return is_worth(now, shared, seconds) ? REASON_NONE : REASON_NOT_WORTH_IT;
}

static double gain_of_roles(const struct situation *now, const struct offer *offer)
{
    double gain = 0;
    for (enum role role = 0; role < ROLES; role++)
        gain = fmax(gain, offer->roles & role_bit(role) ? now->need.gain[role] : 0);
    return gain;
}

static double gain_of(const struct situation *now, const struct offer *offer)
{
    double gain = gain_of_roles(now, offer);
    /* The reference takes a pass on every launch, for as long as any group wants it. */
    if (now->mode == ROOF_MODE_EVERY && offer->setting == now->setting && now->setting >= 0)
        gain = fmax(gain, now->others[now->setting].gain);
    return gain;
}

double policy_net_gain(const struct situation *now, const struct offer *offer)
{
    double cost = has_budget(now->mode) ? offer->cost.seconds : 0;
    return gain_of_roles(now, offer) - cost / (WORTH_SECONDS + now->run_seconds);
}

/* More of what is missing goes first. Then a launch that keeps its own time, then a pass, since a
 * twin can have any later launch, and then the cheapest set-up. */
static bool is_better(const struct situation *now, const struct offer *offer,
                      const struct offer *other)
{
    int ours = __builtin_popcount(offer->roles & now->need.missing),
        theirs = __builtin_popcount(other->roles & now->need.missing);
    if (ours != theirs)
        return ours > theirs;
    if (offer->repeats != other->repeats)
        return offer->repeats;
    if ((offer->setting < 0) != (other->setting < 0))
        return other->setting < 0;
    return offer->cost.setup_seconds < other->cost.setup_seconds;
}

struct decision policy_decide(const struct situation *now)
{
    struct decision decision = {.reason = REASON_NOT_NEEDED};
    for (const struct offer *offer = now->offers; offer < now->offers + now->offer_count; offer++) {
        double gain = gain_of(now, offer);
        enum reason reason = objection(now, offer, gain);
        if (!reason) {
            decision.wished |= offer->setting < 0 ? 0 : offer->roles;
            reason = objection_to_setup(now, offer, gain);
        }
        if (!seeks_cause(offer)) {
            decision.reason = reason > decision.reason ? reason : decision.reason;
            decision.beyond_budget |=
                reason == REASON_BUDGET && overruns(now, offer, now->seconds_left);
        }
        decision.ask_again |=
            reason == REASON_NONE || reason == REASON_NOT_YET || reason == REASON_BUSY;
        if (!reason && (!decision.action || is_better(now, offer, &decision.offer))) {
            decision.action = ACTION_MEASURE;
            decision.offer = *offer;
            decision.gain = gain;
        }
    }
    if (!decision.action && now->need.unread && now->setting >= 0 &&
        !(now->others[now->setting].gain > 0 || now->more_kernels_may_come))
        decision.action = ACTION_READ;
    if (!decision.action && now->need.untimed && decision.reason == REASON_NOT_WORTH_IT)
        decision.action = ACTION_WAIT;
    decision.ask_again |= now->need.unread || now->mode == ROOF_MODE_EVERY;
    return decision;
}
