#include "collector/twins/stubs/survey.h"

#include <stdlib.h>

#include "collector/twins/sass/work.h"

#define MOST_LINES (1 << 18)
#define COUNTED_SCOREBOARD BITS(44, 3)

static void note_work(struct survey *survey, struct work work)
{
    uint32_t *unit = &survey->units[work.kind];
    for (uint32_t other = work.flops; other;) {
        uint32_t rest = *unit % other;
        *unit = other;
        other = rest;
    }
}

static bool find_line(const struct survey *survey, int64_t offset, size_t *index, struct why *why)
{
    *index = (uint64_t)offset / INSTRUCTION_BYTES;
    if (offset % INSTRUCTION_BYTES || *index >= survey->count)
        return REFUSE(why, "it branches out of its own code");
    /* The sums would start again. */
    return *index || REFUSE(why, "it branches to its first instruction");
}

static bool note_role(const struct kernel *kernel, struct survey *survey, size_t index,
                      struct why *why)
{
    struct line *line = &survey->lines[index];
    struct work work;
    switch (line->operation->role) {
    case WORKS:
        if (!work_of(line->word, &work))
            return REFUSE(why, "it has %s of an unknown shape or type", line->operation->name);
        note_work(survey, work);
        return true;
    case WORKS_AS_DESCRIBED: {
        struct described_work described = described_work_of(line->word);
        for (size_t i = 0; i < described.count; i++)
            note_work(survey, described.terms[i].work);
        return described.descriptor < uniform_zero(kernel->capability) || REFUSE(why, DAMAGED);
    }
    case BRANCHES:
    case NAMES_MEETING_PLACE: {
        int64_t next = (int64_t)(index + 1) * INSTRUCTION_BYTES;
        if (!find_line(survey, next + branch_distance(line->word, kernel->capability),
                       &line->target, why))
            return false;
        /* Threads get to a meeting place by themselves. */
        survey->lines[line->target].is_target |= line->operation->role == BRANCHES;
        return true;
    }
    case BRANCHES_BY_TABLE:
        return kernel->has_jump_tables || REFUSE(why, "it branches to places that are not listed");
    case CALLS_OUT:
        return kernel->calls_driver || REFUSE(why, "it calls a separately compiled function");
    default:
        return true;
    }
}

/*
 * A scoreboard is a counter, so the stubs can share one: either side then only waits longer. That
 * does not hold where the kernel waits for a count other than 0.
 */
static bool choose_scoreboard(struct survey *survey, struct why *why)
{
    enum {
        SLOW = 1 << 10,
    };
    uint64_t delay[NO_SCOREBOARD + 1] = {0};
    unsigned counted = 0;
    for (const struct line *line = survey->lines; line < survey->lines + survey->count; line++) {
        delay[get(line->word, READ_SCOREBOARD)]++;
        delay[get(line->word, WRITE_SCOREBOARD)] += line->operation->role == ACCESSES ? SLOW : 1;
        if (line->operation->role == COUNTS_PENDING)
            counted |= mask_of(get(line->word, COUNTED_SCOREBOARD));
    }
    delay[NO_SCOREBOARD] = UINT64_MAX;
    survey->scoreboard = NO_SCOREBOARD;
    for (unsigned i = 0; i < SCOREBOARDS; i++) {
        if (!(counted & mask_of(i)) && delay[i] <= delay[survey->scoreboard])
            survey->scoreboard = i;
    }
    return survey->scoreboard != NO_SCOREBOARD || REFUSE(why, "it has no scoreboard to spare");
}

bool survey_kernel(const struct kernel *kernel, struct survey *survey, struct why *why)
{
    *survey = (struct survey){.count = kernel->code.size / INSTRUCTION_BYTES};
    if (!survey->count || kernel->code.size % INSTRUCTION_BYTES)
        return REFUSE(why, DAMAGED);
    if (survey->count > MOST_LINES)
        return REFUSE(why, "it has more than %d instructions", MOST_LINES);
    survey->lines = calloc(survey->count + 1, sizeof *survey->lines);
    if (!survey->lines)
        return REFUSE(why, NO_MEMORY);

    struct instruction_set set;
    instruction_set_init(&set, kernel->capability);
    for (size_t i = 0; i < survey->count; i++) {
        struct line *line = &survey->lines[i];
        bytes_read(kernel->code, i * INSTRUCTION_BYTES, &line->word, sizeof line->word);
        const struct operation *operation = line->operation = operation_of(&set, line->word);
        if (!operation)
            return REFUSE(why, "it has an unknown instruction, %#05x",
                          get(line->word, BITS(0, 12)));
        if (!note_role(kernel, survey, i, why))
            return false;
        line[1].is_enclosed =
            has_effect(operation, OPENS) || (line->is_enclosed && !has_effect(operation, CLOSES));
        survey->roles |= 1U << operation->role;
        survey->uniforms_written |= uniforms_written(operation, line->word);
        if (get(line->word, WRITE_SCOREBOARD) != NO_SCOREBOARD)
            survey->late_units |= operation->effects & UNITS;
    }
    struct bytes entrances = buffer_bytes(&kernel->entrances);
    for (size_t at = 0; at < entrances.size; at += sizeof(uint32_t)) {
        size_t index;
        if (!find_line(survey, bytes_word(entrances, at), &index, why))
            return false;
        survey->has_entrances = survey->lines[index].is_target = true;
    }
    return choose_scoreboard(survey, why);
}

void survey_free(struct survey *survey)
{
    free(survey->lines);
}
