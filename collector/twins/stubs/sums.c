#include "collector/twins/stubs/sums.h"

#include "collector/twins/sass/work.h"

#define OVERFLOW_BIT (UINT32_C(1) << 31)

enum {
    P0 = 0,
    /* Atomics on one line queue up, so each SM gets its own. */
    WARP_SPACING = 128,
    THREADS_SPACING = 32 * sizeof(uint64_t),
};

static void clear(struct stubs *stubs, struct sum sum, unsigned guard)
{
    for (unsigned half = 0; half <= sum.is_wide; half++) {
        emit(&stubs->out, room_is_per_thread(&stubs->room) ? MOVE : U_MOVE, sum.number + half, 0, 0,
             0);
        only_if(&stubs->out, guard);
        overlap(&stubs->out);
    }
}

void sums_start(struct stubs *stubs)
{
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (stubs->survey->units[kind])
            clear(stubs, stubs->room.sums[kind], PT);
    }
}

/* Adds flops times the register `times`. It overwrites the second of the passing uniforms. */
static void add(struct stubs *stubs, struct work work, unsigned times, unsigned guard)
{
    struct assembler *out = &stubs->out;
    struct sum sum = stubs->room.sums[work.kind];
    uint32_t units = work.flops / stubs->survey->units[work.kind];
    if (room_is_per_thread(&stubs->room)) {
        emit(out, MULTIPLY_ADD_WIDE, sum.number, times, units, sum.number);
    } else if (sum.is_wide) {
        emit(out, U_MULTIPLY_ADD_WIDE, sum.number, times, units, sum.number);
    } else { /* its top bit, once set, stays set */
        unsigned total = stubs->room.uniforms + 1;
        emit(out, U_MULTIPLY_ADD, total, times, units, sum.number);
        emit(out, U_AND_OR, sum.number, sum.number, OVERFLOW_BIT, total);
    }
    only_if(out, guard);
}

void sums_add(struct stubs *stubs, const struct run *run)
{
    bool per_thread = room_is_per_thread(&stubs->room);
    unsigned times = per_thread ? stubs->room.scratch : stubs->room.uniforms;
    if (per_thread) {
        emit(&stubs->out, MOVE, times, 0, 1, 0);
    } else {
        emit_vote(&stubs->out, times, run->guard);
        emit(&stubs->out, U_COUNT_BITS, times, 0, times, 0);
    }
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (run->flops[kind])
            add(stubs, (struct work){kind, run->flops[kind]}, times, per_thread ? run->guard : PT);
    }
}

void sums_add_for_warp(struct stubs *stubs, const struct run *run)
{
    emit(&stubs->out, U_MOVE, stubs->room.uniforms, 0, 1, 0);
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (run->flops[kind])
            add(stubs, (struct work){kind, run->flops[kind]}, stubs->room.uniforms, PT);
    }
}

static void extract(struct assembler *out, unsigned to, unsigned from, struct field field)
{
    emit(out, U_SHIFT, to, from, field.first, ZERO);
    emit(out, U_AND, to, to, (1U << field.width) - 1, ZERO);
}

void sums_add_described(struct stubs *stubs, instruction word)
{
    struct assembler *out = &stubs->out;
    struct described_work described = described_work_of(word);
    unsigned tiles = stubs->room.uniforms, other = tiles + 1;
    extract(out, tiles, described.descriptor, DESCRIPTOR_M);
    extract(out, other, described.descriptor, DESCRIPTOR_N);
    emit(out, U_MULTIPLY, tiles, tiles, other, ZERO);
    extract(out, other, described.descriptor, DESCRIPTOR_SPARSE);
    emit(out, U_MULTIPLY, tiles, tiles, other, tiles);
    for (const struct term *term = described.terms; term < described.terms + described.count;
         term++) {
        if (term->mask) { /* a bit that differs shifts the tiles away */
            emit(out, U_AND, other, described.descriptor, term->mask, ZERO);
            emit(out, U_XOR, other, other, term->value, ZERO);
            emit(out, U_SHIFT_BY, other, ZERO, other, tiles);
        }
        add(stubs, term->work, term->mask ? other : tiles, get(word, GUARD));
    }
}

void sums_finish(struct stubs *stubs)
{
    enum {
        ADDRESS = 2,
        VALUE = 4,
    };
    struct assembler *out = &stubs->out;
    out->wait_mask = ALL_SCOREBOARDS;
    emit(out, SM, ADDRESS, 0, 0, 0);
    overlap(out);
    emit(out, LOWER_THREADS, VALUE, 0, 0, 0);
    overlap(out);
    emit(out, ACTIVE_THREADS, VALUE + 1, 0, 0, 0);
    catch_up(out);
    /* From here on P0 holds for all threads but the first. */
    emit(out, TEST, RZ, VALUE, VALUE + 1, ZERO);
    overlap(out);
    emit(out, MULTIPLY_ADD, ADDRESS, ADDRESS, WARP_SPACING, ZERO);
    emit(out, AND, ADDRESS, ADDRESS, COUNTER_BYTES - 1, ZERO);
    stubs_address(stubs, ADDRESS, ADDRESS, 0);
    emit_mark(out, ADDRESS, COUNTER_RAN * COUNTER_BYTES);
    overlap(out);

    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (!stubs->survey->units[kind])
            continue;
        struct sum sum = stubs->room.sums[kind];
        emit(out, MOVE_UNIFORM, VALUE, 0, sum.number, 0);
        overlap(out);
        emit(out, sum.is_wide ? MOVE_UNIFORM : MOVE, VALUE + 1, 0, sum.is_wide ? sum.number + 1 : 0,
             0);
        overlap(out);
        /* Threads that had diverged from these go on with the same uniform registers. */
        clear(stubs, sum, PT);
        emit_add_to_memory(out, ADDRESS, kind * COUNTER_BYTES, VALUE);
        only_if(out, NOT | P0);
        if (!sum.is_wide) {
            emit(out, SHIFT, VALUE, VALUE, 31, ZERO);
            emit_add_to_memory(out, ADDRESS, COUNTER_OVERFLOWS * COUNTER_BYTES, VALUE);
            only_if(out, NOT | P0);
        }
    }
    overlap(out);
    emit(out, STOP, 0, 0, 0, 0);
}

/* A thread that then stays, for the exit's second condition, starts again from 0. */
static void hand_in_per_thread(struct stubs *stubs, unsigned guard)
{
    struct assembler *out = &stubs->out;
    unsigned address = stubs->room.address, lane = address + 1;
    emit(out, SM, address, 0, 0, 0);
    overlap(out);
    emit(out, LANE, lane, 0, 0, 0);
    emit(out, MULTIPLY_ADD, address, address, THREADS_SPACING, ZERO);
    emit(out, MULTIPLY_ADD, address, lane, sizeof(uint64_t), address);
    emit(out, AND, address, address, COUNTER_BYTES - 1, ZERO);
    stubs_address(stubs, address, address, 0);
    stubs_mark(stubs, ZERO, COUNTER_RAN * COUNTER_BYTES, guard);
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (!stubs->survey->units[kind])
            continue;
        emit_add_to_memory(out, address, kind * COUNTER_BYTES, stubs->room.sums[kind].number);
        only_if(out, guard);
        clear(stubs, stubs->room.sums[kind], guard);
    }
}

/*
 * A branch in the exit's place would split the warp, where the code that follows counts on its
 * being whole. So if any thread stays, the others exit at once, and it hands in the sums later.
 */
static void exit_or_finish(struct stubs *stubs, instruction exit)
{
    struct assembler *out = &stubs->out;
    unsigned guard = get(exit, GUARD), condition = get(exit, CONDITION);
    unsigned first = guard == PT ? condition : guard, staying = stubs->room.uniforms;
    emit_vote(out, staying, first ^ NOT);
    if (guard != PT && condition != PT) {
        emit_vote(out, staying + 1, condition ^ NOT);
        emit(out, U_OR, staying, staying, staying + 1, ZERO);
    }
    /* If none stays, the predicate is turned off for the exit, and on again for the branch. */
    emit_set_if_zero(out, first ^ NOT, staying);
    emit_copy(out, exit);
    emit_set_if_zero(out, first, staying);
    emit_branch(out, 0, guard, condition);
}

void sums_exit(struct stubs *stubs, instruction exit)
{
    if (room_is_per_thread(&stubs->room)) {
        hand_in_per_thread(stubs, get(exit, GUARD));
        emit_copy(&stubs->out, exit);
    } else if (get(exit, GUARD) == PT && get(exit, CONDITION) == PT) {
        emit_branch(&stubs->out, 0, PT, PT);
    } else {
        exit_or_finish(stubs, exit);
    }
}
