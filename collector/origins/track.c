#include "collector/origins/track.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "collector/thresholds.h"

#define MAX_POINTS 65536
#define MAX_TURNS 262144
#define MAX_SHORTCUTS 131072
#define MAX_CHOICES 64

/* Each launch is learnt in all three ways, since its arguments or its grid may never come again. */
enum likeness {
    SAME_KERNEL,
    SAME_GEOMETRY,
    SAME_GROUP,
    LIKENESSES,
};

struct turn {
    struct turn *other; /* for the same launch, and another glance */
    glance glance;
    const struct launch_origin *origin;
    struct point *to; /* NULL once it has led to a third */
    const struct group *first_group;
    bool is_complete, is_confirmed, has_other_groups, was_redirected;
    uint64_t confirmed_at; /* on the tallies' clock, until the turn is taken between lessons */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map points, turns, shortcuts;
/* The kernels whose arguments were seen to change while their origin and shapes did not. */
static struct map with_stale_bytes;
static struct point start, nowhere;
static uint32_t unknown_pasts; /* of which no two are taken to be alike */
static atomic_uint length;

struct point *track_start(void)
{
    return &start;
}

struct point *track_nowhere(void)
{
    return &nowhere;
}

unsigned track_length(void)
{
    return length;
}

static uint64_t hash_words(uint64_t hash, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = hash_add(hash, words[i]);
    return hash;
}

static uint64_t key_of(const struct point *from, const struct group *group, enum likeness likeness)
{
    uint64_t key = hash_add(hash_add(likeness, (uintptr_t)from),
                            likeness == SAME_GROUP ? (uintptr_t)group : (uintptr_t)group->family);
    if (likeness == SAME_GEOMETRY)
        key = hash_words(hash_words(key, group->geometry.grid, 3), group->geometry.block, 3);
    return key;
}

static struct point *point_after(const struct point *from, const struct launch_origin *origin)
{
    struct point next = {
        .latest = {(uint32_t)hash_add(0, (uintptr_t)origin_without_shapes(origin))}};
    memcpy(next.latest + 1, from->latest, sizeof next.latest - sizeof *next.latest);
    if (from == &nowhere)
        next.latest[1] = ++unknown_pasts;
    struct point *point =
        map_keep(&points, MAX_POINTS, hash_words(0, next.latest, TRACK_MEMORY), &next, sizeof next);
    length = (unsigned)points.count;
    return point;
}

static void note_stale_bytes(struct family *family)
{
    map_put(&with_stale_bytes, hash_add(0, (uintptr_t)family), family);
}

static bool has_stale_bytes(const struct family *family)
{
    return map_get(&with_stale_bytes, hash_add(0, (uintptr_t)family)) != NULL;
}

/* Where sizes never repeat, one group holds several. So shapes that were seen once may not hold. */
static struct forecast forecast_of(const struct turn *turn, const struct family *family,
                                   enum likeness likeness, bool shapes_vary)
{
    bool holds = likeness == SAME_GEOMETRY
                     ? turn->has_other_groups || has_stale_bytes(family)
                     : likeness == SAME_GROUP || (turn->has_other_groups && shapes_vary);
    bool has_shapes = holds && (turn->is_confirmed || !shapes_vary);
    return (struct forecast){likeness == SAME_GROUP ? SEEN
                             : holds                ? INFERRED
                                                    : LIKELY,
                             has_shapes ? turn->origin : origin_without_shapes(turn->origin),
                             turn->glance, turn->to};
}

struct forecast track_foresee(struct point *from, const struct cell *cell, glance seen)
{
    struct forecast best = {.certainty = NOTHING_KNOWN};
    bool shapes_vary = false;
    pthread_mutex_lock(&lock);
    for (enum likeness likeness = 0; likeness < LIKENESSES; likeness++) {
        const struct turn *turn = map_get(&turns, key_of(from, cell->group, likeness));
        while (turn && seen && turn->glance != seen)
            turn = turn->other;
        if (!turn)
            continue;
        shapes_vary |= likeness == SAME_KERNEL && !turn->origin->shapes;
        struct forecast forecast =
            !seen && turn->other ? (struct forecast){.certainty = NEEDS_GLANCE}
            : turn->to           ? forecast_of(turn, cell->group->family, likeness, shapes_vary)
                                 : best;
        if (forecast.certainty != LIKELY || best.certainty == NOTHING_KNOWN ||
            best.certainty == LIKELY)
            best = forecast;
    }
    pthread_mutex_unlock(&lock);
    return best;
}

/* A program may change its ways once. A turn that does so again can't be foreseen. */
static void revise(struct turn *turn, const struct turn *news)
{
    turn->has_other_groups |= news->first_group != turn->first_group;
    if (turn->is_complete && !news->is_complete)
        return;
    if (turn->to == news->to && turn->is_complete == news->is_complete) {
        turn->origin = origin_common(turn->origin, news->origin);
        turn->is_confirmed = true;
        turn->confirmed_at = tallies_clock;
        return;
    }
    turn->to = turn->was_redirected ? NULL : news->to;
    turn->origin = news->origin;
    turn->was_redirected |= turn->is_complete;
    turn->is_complete = news->is_complete;
}

/* Returns whether the turn has had this very origin with other arguments too. */
static bool learn(uint64_t key, const struct turn *news)
{
    struct turn *turn = map_get(&turns, key);
    if (!turn) {
        map_keep(&turns, MAX_TURNS, key, news, sizeof *news);
        return false;
    }
    int choices = 1;
    for (; turn->glance != news->glance && turn->other; choices++)
        turn = turn->other;
    if (turn->glance != news->glance) {
        if (choices < MAX_CHOICES && (turn->other = malloc(sizeof *turn)))
            *turn->other = *news;
        return false;
    }
    revise(turn, news);
    return turn->has_other_groups && turn->is_confirmed && !turn->was_redirected &&
           news->is_complete && turn->origin == news->origin;
}

struct point *track_learn(struct point *from, const struct cell *cell, glance seen,
                          const struct launch_origin *origin, bool is_complete)
{
    pthread_mutex_lock(&lock);
    struct turn news = {.glance = seen,
                        .origin = origin,
                        .to = point_after(from, origin),
                        .first_group = cell->group,
                        .is_complete = is_complete};
    for (enum likeness likeness = 0; news.to && from != &nowhere && likeness < LIKENESSES;
         likeness++) {
        if (learn(key_of(from, cell->group, likeness), &news) && likeness == SAME_GEOMETRY)
            note_stale_bytes(cell->group->family);
    }
    from->shortcut = NULL;
    pthread_mutex_unlock(&lock);
    return news.to ? news.to : &nowhere;
}

void track_carry_over(struct point *from, const struct cell *cell)
{
    pthread_mutex_lock(&lock);
    uint64_t key = key_of(from, cell->group, SAME_GROUP);
    bool is_new = !map_get(&turns, key);
    for (struct turn *turn = map_get(&turns, key_of(from, cell->group, SAME_GEOMETRY)); turn;
         turn = turn->other) {
        bool is_recent =
            turn->confirmed_at && tallies_clock - turn->confirmed_at <= FORESEEN_LAUNCHES + length;
        turn->confirmed_at = 0;
        struct turn same = *turn;
        same.other = NULL;
        if (is_new && is_recent)
            learn(key, &same);
        if (is_new && is_recent && turn->origin->shapes)
            note_stale_bytes(cell->group->family);
    }
    pthread_mutex_unlock(&lock);
}

void track_cut_short(struct point *from, struct tally *tally, struct point *to)
{
    pthread_mutex_lock(&lock);
    from->shortcut =
        map_keep(&shortcuts, MAX_SHORTCUTS, hash_add(hash_add(0, (uintptr_t)tally), (uintptr_t)to),
                 &(struct shortcut){tally, to}, sizeof(struct shortcut));
    pthread_mutex_unlock(&lock);
}
