#include "collector/twins/stubs/weave.h"

#include <string.h>

#include "collector/twins/sass/work.h"
#include "collector/twins/stubs/census.h"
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
    enum twin_kind kind;
    struct buffer starts; /* for each line, the 32-bit offset of its stub, or else of its copy */
};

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

/* It is counted before its last instruction, and ends with its block or where its guard changes. */
static struct run find_run(const struct survey *survey, size_t first)
{
    struct run run = {.guard = get(survey->lines[first].word, GUARD), .first = first};
    uint32_t total = 0;
    for (size_t i = first; i < survey->count && total < MOST_FLOPS_IN_RUN; i++) {
        const struct line *line = &survey->lines[i];
        if ((i > first && line->is_target) || ends_block(line->operation->role) ||
            predicates_written(line->operation, line->word) >> (run.guard & ~NOT) & 1)
            break;
        struct work work = get(line->word, GUARD) == run.guard ? work_in(line) : (struct work){0};
        if (work.flops) {
            run.flops[work.kind] += work.flops;
            run.last = i;
            total += work.flops;
        }
    }
    return run;
}

static bool stays_in_place(enum role role)
{
    return role == BRANCHES_BY_TABLE || role == RETURNS || role == READS_ITS_ADDRESS;
}

static bool needs_table(const struct survey *survey)
{
    return survey_has(survey, BRANCHES_BY_TABLE) || survey_has(survey, RETURNS) ||
           survey_has(survey, READS_ITS_ADDRESS) || survey_has(survey, CALLS_OUT) ||
           survey->has_entrances;
}

static void add_for_role(struct builder *builder, size_t index)
{
    struct stubs *stubs = &builder->stubs;
    const struct line *line = &stubs->survey->lines[index];
    enum role role = line->operation->role;
    bool marks = builder->kind == TWIN_FOOTPRINT &&
                 (role == ACCESSES || role == MOVES_TILE || role == ACCESSES_UNSEEN);
    bool describes = role == WORKS_AS_DESCRIBED && builder->kind != TWIN_CENSUS;
    if (!marks && !describes && role != CALLS_OUT)
        return;
    /* A stub may need a source a little earlier than the instruction does, or wait for more. */
    emit(&stubs->out, PAUSE, 0, 0, 0, 0);
    if (marks)
        marks_add(stubs, index);
    else if (role == CALLS_OUT)
        stubs_raise(stubs, COUNTER_CALLED_OUT, get(line->word, GUARD));
    else
        sums_add_described(stubs, line->word);
}

/* `run` is the work to count before this line, or NULL. */
static bool add_line(struct builder *builder, size_t index, const struct run *run, struct why *why)
{
    struct stubs *stubs = &builder->stubs;
    struct assembler *out = &stubs->out;
    const struct line *line = &stubs->survey->lines[index];
    enum role role = line->operation->role;
    size_t here = index * INSTRUCTION_BYTES, start = out->code.size;
    buffer_add_word(&builder->starts, (uint32_t)start);
    /* A stub waits for the sources that it reads. A count needs only a guard that is new. */
    if (!run || (run->guard != PT && run->first == index))
        out->wait_mask = get(line->word, WAIT_MASK);
    if (index == 0)
        sums_start(stubs);
    if (run)
        sums_add(stubs, run);
    if (line->begins_count)
        census_add(stubs, index);
    if (!never_runs(line))
        add_for_role(builder, index);

    size_t place = stays_in_place(role) ? here : out->code.size;
    buffer_add_word(&builder->twin->places, (uint32_t)place);
    if (stays_in_place(role))
        emit_branch(out, here, PT, PT);
    else if (role == EXITS && !never_runs(line))
        sums_exit(stubs, line->word);
    else
        emit_copy(out, line->word);

    if (place == start && role != EXITS)
        return true;
    /* The registers that an instruction keeps at hand are meant for the one that follows it. */
    if (index > 0)
        change_field(out, start - INSTRUCTION_BYTES, REUSE, 0);
    return !(line->is_enclosed || (index == 0 && stays_in_place(role))) ||
           REFUSE(why, "nothing can go before its %s at %#zx", line->operation->name, here);
}

static bool add_lines(struct builder *builder, struct why *why)
{
    const struct survey *survey = builder->stubs.survey;
    struct run runs[PREDICATE_CODES] = {0}; /* the latest with each guard */
    for (size_t i = 0; i < survey->count; i++) {
        struct run *run = &runs[get(survey->lines[i].word, GUARD)];
        bool works = builder->kind != TWIN_CENSUS && work_in(&survey->lines[i]).flops;
        if (works && (i > run->last || i == 0))
            *run = find_run(survey, i);
        if (!add_line(builder, i, works && i == run->last ? run : NULL, why))
            return false;
    }
    buffer_add_word(&builder->starts, (uint32_t)builder->stubs.out.code.size);
    return true;
}

static size_t start_of(const struct builder *builder, size_t index)
{
    return bytes_word(buffer_bytes(&builder->starts), index * sizeof(uint32_t));
}

/* What hands in a warp's sums is to follow the last line. */
static void aim_branches(struct builder *builder)
{
    struct assembler *out = &builder->stubs.out;
    const struct survey *survey = builder->stubs.survey;
    for (size_t i = 0; i < survey->count; i++) {
        const struct line *line = &survey->lines[i];
        enum role role = line->operation->role;
        size_t last = start_of(builder, i + 1) - INSTRUCTION_BYTES;
        if (role == BRANCHES || role == NAMES_MEETING_PLACE)
            aim_branch(out, last, start_of(builder, line->target));
        if (role == EXITS && !never_runs(line) && !room_is_per_thread(&builder->stubs.room))
            aim_branch(out, last, start_of(builder, survey->count));
        if (needs_table(survey) && !stays_in_place(role))
            aim_branch(out, i * INSTRUCTION_BYTES, start_of(builder, i));
    }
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

static bool build(const struct kernel *kernel, struct builder *builder, struct why *why)
{
    struct stubs *stubs = &builder->stubs;
    struct twin_code *twin = builder->twin;
    const struct survey *survey = stubs->survey;
    stubs->out = (struct assembler){kernel->capability, .scoreboard = survey->scoreboard};
    for (const struct line *line = survey->lines; line < survey->lines + survey->count; line++) {
        twin->reads_addresses |= reads_bank(line->word, ADDRESS_BANK);
        if (stays_in_place(line->operation->role))
            emit_copy(&stubs->out, line->word);
        else if (needs_table(survey))
            emit_branch(&stubs->out, 0, PT, PT);
    }
    bool built = add_lines(builder, why);
    if (built)
        aim_branches(builder);
    if (!room_is_per_thread(&stubs->room))
        sums_finish(stubs);
    end_code(&stubs->out, &twin->exits);

    twin->code = stubs->out.code;
    twin->blanks = stubs->blanks;
    twin->registers = stubs->room.registers;
    twin->legend = legend_of(kernel, survey, builder->kind == TWIN_FOOTPRINT);
    if (twin->code.failed || twin->blanks.failed || twin->places.failed || twin->exits.failed ||
        builder->starts.failed)
        return REFUSE(why, NO_MEMORY);
    return built;
}

bool weave(const struct kernel *kernel, enum twin_kind kind, unsigned habits,
           struct twin_code *twin, struct why *why)
{
    *twin = (struct twin_code){0};
    struct survey survey;
    struct builder builder = {{.survey = &survey}, twin, .kind = kind};
    bool added = survey_kernel(kernel, &survey, why);
    if (added && kind == TWIN_CENSUS)
        census_prepare(&survey);
    added = added &&
            room_find(kernel, &survey, kind == TWIN_FOOTPRINT, habits, &builder.stubs.room, why) &&
            (kind != TWIN_CENSUS || !room_is_per_thread(&builder.stubs.room) ||
             REFUSE(why, "it has no uniform registers to spare")) &&
            build(kernel, &builder, why);
    survey_free(&survey);
    buffer_free(&builder.starts);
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
