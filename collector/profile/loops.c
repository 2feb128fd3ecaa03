/*
 * A program's loops are nested: layers in a pass, passes in an optimizer's step, steps between two
 * evaluations. Each pair of successive kernels that comes back at even distances votes for its
 * distance. Kernels are compared and not groups, whose sizes may change from step to step.
 */
#include "collector/profile/loops.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "collector/profile/group.h"
#include "collector/thresholds.h"

#define MAX_PAIRS 4096

struct pair {
    uint64_t key;
    size_t first, last, gap; /* places in the log, and the distance between the last two */
    size_t returns, even_returns;
    double covered;      /* the sum of the even distances */
    double period, lead; /* the distance that most launches lie in, and by how many */
};

static bool within(double one, double other, double ratio)
{
    return one <= ratio * other && other <= ratio * one;
}

static void note_return(struct pair *pair, size_t place)
{
    size_t gap = place - pair->last;
    if (within((double)gap, (double)pair->gap, EVEN_RATIO)) {
        pair->even_returns++;
        pair->covered += (double)gap;
        pair->lead += within((double)gap, pair->period, EVEN_RATIO) ? (double)gap : -(double)gap;
        pair->period = pair->lead < 0 ? (double)gap : pair->period;
        pair->lead = fabs(pair->lead);
    }
    pair->returns += pair->gap > 0;
    pair->gap = gap;
    pair->last = place;
}

static size_t list_pairs(const struct logged_launch *log, size_t count, struct pair *pairs)
{
    struct map by_key = {0};
    size_t found = 0;
    for (size_t place = 1; place < count; place++) {
        uint64_t key = hash_add(0, pair_at(log + place));
        struct pair *pair = map_get(&by_key, key);
        if (pair)
            note_return(pair, place);
        else if (found < MAX_PAIRS && map_put(&by_key, key, pairs + found))
            pairs[found++] = (struct pair){pair_at(log + place), .first = place, .last = place};
    }
    map_clear(&by_key, NULL);
    return found;
}

static int longest_first(const void *left, const void *right)
{
    const struct pair *one = left, *other = right;
    return one->period != other->period ? one->period < other->period ? 1 : -1
                                        : (one->first > other->first) - (one->first < other->first);
}

static bool is_even(const struct pair *pair)
{
    return pair->even_returns >= FEWEST_STEPS && 3 * pair->even_returns >= 2 * pair->returns;
}

struct electorate {
    struct pair *pairs; /* the voters first, which come back evenly all through the main loop */
    size_t count, voters;
};

static void find_voters(struct electorate *all)
{
    struct pair *pairs = all->pairs;
    double widest = 0;
    for (size_t i = 0; i < all->count; i++)
        widest = is_even(pairs + i) && pairs[i].covered > widest ? pairs[i].covered : widest;
    for (size_t i = 0; i < all->count; i++) {
        struct pair pair = pairs[i];
        if (is_even(&pair) && 2 * pair.covered >= widest) {
            pairs[i] = pairs[all->voters];
            pairs[all->voters++] = pair;
        }
    }
    qsort(pairs, all->voters, sizeof *pairs, longest_first);
}

static double pairs_with_returns(const struct electorate *all, double least)
{
    size_t found = 0;
    for (size_t i = 0; i < all->count; i++)
        found += (double)all->pairs[i].returns >= least;
    return (double)found;
}

/* PyTorch's and Apex's optimizers update all parameters with this template. */
static bool is_optimizer(const struct logged_launch *launch)
{
    return strstr(kernel_of(launch->cell->group)->symbol, "multi_tensor_apply") != NULL;
}

/*
 * A turn of one loop may be a layer, with the model's head as the outer loop's own work, or a whole
 * pass, with some logging. The more that repeats inside the turn, the more the outer loop must add.
 */
static const struct pair *outermost_step(const struct electorate *all)
{
    for (size_t outer = all->voters;;) {
        const struct pair *level = &all->pairs[outer - 1];
        size_t turns = 0;
        for (; outer > 0 && within(all->pairs[outer - 1].period, level->period, SAME_STEP_RATIO);
             outer--)
            turns = MAX(turns, all->pairs[outer - 1].returns);
        if ((double)outer <= OUTER_VOTES * pairs_with_returns(all, SAME_STEP_RATIO * (double)turns))
            return level;
    }
}

/* An optimizer ends a step, however many passes it gathers. */
static const struct pair *elect(const struct logged_launch *log, const struct electorate *all)
{
    const struct pair *voters = all->pairs, *level = outermost_step(all);
    size_t count = all->voters;
    for (size_t i = 0; i < count; i++)
        level = is_optimizer(log + voters[i].first) ? voters + i : level;
    const struct pair *best = level;
    for (size_t i = 0; i < count; i++) {
        const struct pair *pair = voters + i;
        if (within(pair->period, level->period, SAME_STEP_RATIO) &&
            (pair->covered > best->covered ||
             (pair->covered == best->covered && pair->first < best->first)))
            best = pair;
    }
    return best;
}

struct rhythm loops_find(const struct logged_launch *log, size_t count)
{
    struct electorate all = {.pairs = malloc(MAX_PAIRS * sizeof *all.pairs)};
    if (!all.pairs)
        return (struct rhythm){0};
    all.count = list_pairs(log, count, all.pairs);
    find_voters(&all);
    bool by_chance = (double)all.voters <= EVEN_BY_CHANCE * pairs_with_returns(&all, FEWEST_STEPS);
    const struct pair *best = by_chance ? NULL : elect(log, &all);
    struct rhythm rhythm = {best ? best->key : 0, best ? (size_t)best->period : 0};
    free(all.pairs);
    return rhythm;
}

size_t loops_next(const struct logged_launch *log, size_t count, struct rhythm rhythm, size_t place)
{
    while (++place < count && pair_at(log + place) != rhythm.pair)
        continue;
    return place < count ? place : count;
}

bool loops_is_step(struct rhythm rhythm, size_t length)
{
    return within((double)length, (double)rhythm.length, SAME_STEP_RATIO);
}
