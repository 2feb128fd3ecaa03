#include "collector/twins/stubs/detours.h"

#include <string.h>

#include "collector/twins/sass/work.h"
#include "collector/twins/stubs/marks.h"
#include "collector/twins/stubs/sums.h"

enum {
    ADDRESS_BANK = 4,
    /* The instruction cache reads ahead. */
    PADDING = 16 * INSTRUCTION_BYTES,
    CODE_ALIGNMENT = 128,
};

struct builder {
    struct stubs stubs;
    struct twin_code *twin;
    bool for_footprint;
    size_t finish; /* the offset of the stub that hands in a warp's sums */
};

static bool ends_block(enum role role)
{
    return role == BRANCHES || role == BRANCHES_BY_TABLE || role == RETURNS || role == CALLS_OUT ||
           role == EXITS;
}

static bool never_runs(const struct line *line)
{
    return get(line->word, GUARD) == (NOT | PT) ||
           (line->operation->role == EXITS && get(line->word, CONDITION) == (NOT | PT));
}

static struct work work_in(const struct line *line)
{
    struct work work = {0};
    if (line->operation->role == WORKS && !never_runs(line))
        work_of(line->word, &work);
    return work;
}

/*
 * A run of work is counted once, before its last instruction. It ends with its block, or where a
 * predicate that guards part of it changes. Returns that instruction, for a run from `first` on.
 */
static size_t find_run(const struct survey *survey, size_t first, struct run *run)
{
    size_t last = first;
    unsigned guards = 0;
    uint32_t total = 0;
    for (size_t i = first; i < survey->count && total < MOST_FLOPS_IN_RUN; i++) {
        const struct line *line = &survey->lines[i];
        if ((i > first && line->is_target) || ends_block(line->operation->role) ||
            guards & predicates_written(line->operation, line->word))
            break;
        struct work work = work_in(line);
        if (work.flops) {
            run->flops[get(line->word, GUARD)][work.kind] += work.flops;
            guards |= 1U << (get(line->word, GUARD) & ~NOT);
            total += work.flops;
            last = i;
        }
    }
    return last;
}

static void add_for_role(struct builder *builder, size_t index)
{
    struct stubs *stubs = &builder->stubs;
    const struct line *line = &stubs->survey->lines[index];
    enum role role = line->operation->role;
    if (role == WORKS_AS_DESCRIBED)
        sums_add_described(stubs, line->word);
    else if (role == CALLS_OUT)
        stubs_raise(stubs, COUNTER_CALLED_OUT, get(line->word, GUARD));
    else if (builder->for_footprint &&
             (role == ACCESSES || role == MOVES_TILE || role == ACCESSES_UNSEEN))
        marks_add(stubs, index);
}

static void replace(struct assembler *out, size_t index, instruction word)
{
    buffer_write(&out->code, index * sizeof word, &word, sizeof word);
}

/* The registers that an instruction keeps at hand are meant for the one that follows it. */
static void forget_reuse(struct assembler *out, size_t index)
{
    instruction word;
    bytes_read(buffer_bytes(&out->code), index * sizeof word, &word, sizeof word);
    replace(out, index, with(word, REUSE, 0));
}

/* `run` is the work to count before this line, or NULL. */
static bool add_detour(struct builder *builder, size_t index, const struct run *run,
                       struct reason *why)
{
    struct stubs *stubs = &builder->stubs;
    struct assembler *out = &stubs->out;
    const struct line *line = &stubs->survey->lines[index];
    enum role role = line->operation->role;
    size_t here = index * INSTRUCTION_BYTES, start = out->code.size;
    if (index == 0)
        sums_start(stubs);
    if (run)
        sums_add(stubs, run);
    if (!never_runs(line))
        add_for_role(builder, index);
    bool exits = role == EXITS && !never_runs(line);
    if (!exits && out->code.size == start)
        return true;
    if (line->is_enclosed || role == KNOWS_ITS_PLACE ||
        (ends_block(role) && role != EXITS && role != CALLS_OUT))
        return REFUSE(why, "its %s at %#zx can't be moved", line->operation->name, here);

    instruction moved = with(line->word, REUSE, 0);
    bool goes_on = true;
    if (exits) {
        goes_on = sums_exit(stubs, moved, builder->finish);
    } else {
        uint32_t place = (uint32_t)out->code.size;
        buffer_write(&builder->twin->places, index * sizeof place, &place, sizeof place);
        emit_copy(out, moved);
    }
    if (goes_on)
        emit_branch(out, here + INSTRUCTION_BYTES, PT, PT);
    else if (out->code.size == start + INSTRUCTION_BYTES) { /* a branch to a branch */
        out->code.size = start;
        start = builder->finish;
    }
    /* The stub reads the instruction's sources, so it must wait for them too. */
    replace(out, index,
            with(branch(out->capability, here, start), WAIT_MASK, get(line->word, WAIT_MASK)));
    if (index > 0)
        forget_reuse(out, index - 1);
    return true;
}

static bool add_detours(struct builder *builder, struct reason *why)
{
    const struct survey *survey = builder->stubs.survey;
    struct run run;
    size_t run_end = SIZE_MAX;
    for (size_t i = 0; i < survey->count; i++) {
        if (run_end == SIZE_MAX && work_in(&survey->lines[i]).flops) {
            memset(&run, 0, sizeof run);
            run_end = find_run(survey, i, &run);
        }
        if (!add_detour(builder, i, i == run_end ? &run : NULL, why))
            return false;
        if (i == run_end)
            run_end = SIZE_MAX;
    }
    return true;
}

static void end_code(struct assembler *out, struct buffer *exits)
{
    emit_branch(out, out->code.size, PT, PT);
    size_t end = (out->code.size + PADDING + CODE_ALIGNMENT - 1) / CODE_ALIGNMENT * CODE_ALIGNMENT;
    while (!out->code.failed && out->code.size < end)
        emit(out, NOTHING, 0, 0, 0, 0);

    struct instruction_set set;
    instruction_set_init(&set, out->capability);
    for (size_t at = 0; at < out->code.size; at += INSTRUCTION_BYTES) {
        instruction word;
        bytes_read(buffer_bytes(&out->code), at, &word, sizeof word);
        const struct operation *operation = operation_of(&set, word);
        if (operation && operation->role == EXITS)
            buffer_add_word(exits, (uint32_t)at);
    }
}

static struct legend legend_of(const struct kernel *kernel, const struct survey *survey,
                               bool for_footprint)
{
    struct legend legend = {.totals = for_footprint ? FIRST_TILE_TOTAL : COUNTERS,
                            .first_slot_offset = marks_first_slot_offset(kernel->capability)};
    memcpy(legend.units, survey->units, sizeof legend.units);
    unsigned slots = kernel->argument_bytes / SLOT_SPACING + 1;
    if (for_footprint && survey_has(survey, MOVES_TILE))
        legend.totals += DIRECTIONS * (slots < SLOTS ? slots : SLOTS);
    return legend;
}

static bool build(const struct kernel *kernel, struct builder *builder, struct reason *why)
{
    struct stubs *stubs = &builder->stubs;
    struct twin_code *twin = builder->twin;
    const struct survey *survey = stubs->survey;
    stubs->out = (struct assembler){kernel->capability, .scoreboard = survey->scoreboard};
    for (size_t i = 0; i < survey->count; i++) {
        emit_copy(&stubs->out, survey->lines[i].word);
        buffer_add_word(&twin->places, (uint32_t)(i * INSTRUCTION_BYTES));
        twin->reads_addresses |= reads_bank(survey->lines[i].word, ADDRESS_BANK);
    }
    builder->finish = stubs->out.code.size;
    if (!room_is_per_thread(&stubs->room))
        sums_finish(stubs);
    bool built = add_detours(builder, why);
    end_code(&stubs->out, &twin->exits);

    twin->code = stubs->out.code;
    twin->blanks = stubs->blanks;
    twin->registers = stubs->room.registers;
    twin->legend = legend_of(kernel, survey, builder->for_footprint);
    if (twin->code.failed || twin->blanks.failed || twin->places.failed || twin->exits.failed)
        return REFUSE(why, NO_MEMORY);
    return built;
}

bool detours_add(const struct kernel *kernel, bool for_footprint, unsigned habits,
                 struct twin_code *twin, struct reason *why)
{
    *twin = (struct twin_code){0};
    struct survey survey;
    struct builder builder = {{.survey = &survey}, twin, .for_footprint = for_footprint};
    bool added = survey_kernel(kernel, &survey, why) &&
                 room_find(kernel, &survey, for_footprint, habits, &builder.stubs.room, why) &&
                 build(kernel, &builder, why);
    survey_free(&survey);
    return added;
}

void twin_code_free(struct twin_code *twin)
{
    buffer_free(&twin->code);
    buffer_free(&twin->blanks);
    buffer_free(&twin->places);
    buffer_free(&twin->exits);
}

uint32_t twin_code_place(const struct twin_code *twin, uint32_t offset)
{
    size_t at = offset / INSTRUCTION_BYTES * sizeof(uint32_t);
    return at < twin->places.size
               ? bytes_word(buffer_bytes(&twin->places), at) + offset % INSTRUCTION_BYTES
               : offset;
}
