#include "collector/twins/stubs/marks.h"

#include "collector/twins/sass/access.h"

/* Odd numbers with well-mixed bits. */
#define FIRST_FACTOR 0x9e3779b1
#define LAST_FACTOR 0x85ebca6b

enum {
    LINE_SHIFT = 7,
    /* Moves the offset within a line to the top of a register. */
    WITHIN_LINE = 1 << (32 - LINE_SHIFT),
};

/*
 * Hashes within one register. Rotating brings down the upper half, which a product mixes best.
 * Without the square, evenly spaced addresses give counts that are off by a tenth.
 */
static void mix(struct assembler *out, bool is_uniform, unsigned hash, unsigned value)
{
    enum form scale = is_uniform ? U_MULTIPLY_ADD : MULTIPLY_ADD;
    enum form rotate = is_uniform ? U_SHIFT : SHIFT;
    emit(out, scale, hash, value, FIRST_FACTOR, ZERO);
    emit(out, rotate, hash, hash, 16, hash);
    emit(out, is_uniform ? U_MULTIPLY : MULTIPLY, hash, hash, hash, hash);
    emit(out, rotate, hash, hash, 16, hash);
    emit(out, scale, hash, hash, LAST_FACTOR, ZERO);
}

/* scratch += the uniform register, moved to the top. */
static void add_uniform_on_top(struct stubs *stubs, unsigned uniform)
{
    unsigned scratch = stubs->room.scratch, passing = stubs->room.uniforms;
    emit(&stubs->out, U_MULTIPLY_ADD, passing, uniform, WITHIN_LINE, ZERO);
    emit(&stubs->out, ADD_UNIFORM, scratch, scratch, passing, ZERO);
}

/*
 * scratch = 32 bits of the number of the line. The carry between the address's halves is left out:
 * that gives a line across a multiple of 4 GB another number, which serves as well.
 */
static void number_line(struct stubs *stubs, const struct access *access)
{
    struct assembler *out = &stubs->out;
    unsigned scratch = stubs->room.scratch, low = access->low;
    if (access->adds_uniform) {
        emit(out, ADD_UNIFORM, scratch, low, access->uniform, ZERO);
        low = scratch;
    }
    if (access->offset) {
        emit(out, ADD, scratch, low, (uint32_t)access->offset, ZERO);
        low = scratch;
    }
    emit(out, SHIFT, scratch, low, LINE_SHIFT, access->high);
    if (access->adds_uniform)
        add_uniform_on_top(stubs, access->uniform + 1);
}

/* scratch = the offset in a sketch of the sector's byte. There is no second register to help. */
static void find_sector(struct stubs *stubs, const struct access *access)
{
    struct assembler *out = &stubs->out;
    unsigned scratch = stubs->room.scratch;
    number_line(stubs, access);
    mix(out, false, scratch, scratch);

    /* As a float, the hash has its level in the exponent, and its cell in the next 16 bits. */
    emit(out, TO_FLOAT, scratch, 0, scratch, 0);
    emit(out, SHIFT, scratch, scratch, 7, ZERO);

    /* The offset within the line goes on top, and its upper two bits come round to the bottom. */
    emit(out, MULTIPLY_ADD, scratch, access->low, WITHIN_LINE, scratch);
    if (access->adds_uniform)
        add_uniform_on_top(stubs, access->uniform);
    if (access->offset % (1 << LINE_SHIFT))
        emit(out, ADD, scratch, scratch, (uint32_t)access->offset * WITHIN_LINE, ZERO);
    emit(out, SHIFT, scratch, scratch, 30, scratch);
    emit(out, AND, scratch, scratch, LINE_SKETCH_BYTES - 1, ZERO);
}

static void restore_stack_pointer(struct stubs *stubs, size_t index)
{
    const struct stack *stack = &stubs->room.stack;
    emit_constant(&stubs->out, stubs->room.uniforms, stack->constant);
    emit(&stubs->out, MOVE_UNIFORM, STACK_POINTER, 0, stubs->room.uniforms, 0);
    if (stack->frame && index > stack->last_writer)
        emit(&stubs->out, ADD, STACK_POINTER, STACK_POINTER, (uint32_t)stack->frame, ZERO);
    /* A load from the stack needs it early. */
    emit(&stubs->out, PAUSE, 0, 0, 0, 0);
}

static void mark_access(struct stubs *stubs, size_t index, const struct access *access)
{
    const struct room *room = &stubs->room;
    bool borrows = room->scratch == STACK_POINTER;
    if (borrows)
        stubs->out.wait_mask |=
            index < room->stack.last_writer ? ALL_SCOREBOARDS : room->stack.wait_mask;
    find_sector(stubs, access);

    unsigned guard = get(stubs->survey->lines[index].word, GUARD);
    if (guard == PT) {
        guard = access->condition;
    } else if (access->condition != PT) { /* only loads have one */
        emit(&stubs->out, MOVE, room->scratch, 0, NOWHERE - LINE_SKETCHES, 0);
        only_if(&stubs->out, access->condition ^ NOT);
    }
    stubs_aim(stubs, room->scratch, LINE_SKETCHES);
    if (access->reads)
        stubs_mark(stubs, room->scratch, READ * LINE_SKETCH_BYTES, guard);
    if (access->writes)
        stubs_mark(stubs, room->scratch, WRITTEN * LINE_SKETCH_BYTES, guard);
    if (borrows && room->stack.is_used)
        restore_stack_pointer(stubs, index);
}

/* A uniform predicate can't guard a store, so without it the store goes nowhere. */
static void aim_uniform(struct stubs *stubs, unsigned index, uint32_t offset, unsigned guard)
{
    unsigned target = stubs->room.uniforms;
    emit(&stubs->out, index == ZERO ? U_MOVE : U_ADD, target, index, offset, ZERO);
    if (guard != PT) {
        emit(&stubs->out, U_MOVE, target, 0, NOWHERE, 0);
        only_if(&stubs->out, guard ^ NOT);
    }
    stubs_uniform_address(stubs, target, 0);
}

static void hash_coordinates(struct assembler *out, unsigned hash, const struct tile *tile)
{
    unsigned value = tile->coordinates;
    for (unsigned i = 1; i < tile->rank; i++) {
        emit(out, U_MULTIPLY_ADD, hash, value, LAST_FACTOR, tile->coordinates + i);
        value = hash;
    }
    mix(out, true, hash, value);
}

static void mark_tile(struct stubs *stubs, const struct tile *tile, unsigned guard)
{
    struct assembler *out = &stubs->out;
    unsigned target = stubs->room.uniforms, other = target + 1;

    /* The slot. A map that is not among the arguments has it shifted away. */
    emit_constant(out, target, out->capability < BLACKWELL ? 0x198 : 0x348);
    emit(out, U_SUBTRACT, target, tile->map, target, ZERO);
    emit(out, U_ADD, target, target, SLOT_SPACING, ZERO);
    emit(out, U_AND, other, target, -(uint32_t)(SLOTS * SLOT_SPACING), ZERO);
    emit(out, U_SHIFT_BY, target, ZERO, other, target);
    emit(out, U_AND, target, target, (SLOTS - 1) * SLOT_SPACING, ZERO);
    emit(out, U_MULTIPLY_ADD, target, target, DIRECTIONS * TILE_SKETCH_BYTES / SLOT_SPACING, ZERO);

    /* The level, and then the cell. With two registers, each needs the hash anew. */
    hash_coordinates(out, other, tile);
    emit(out, U_HIGHEST_BIT, other, 0, other, 0);
    emit(out, U_AND, other, other, LEVELS - 1, ZERO);
    emit(out, U_MULTIPLY_ADD, target, other, TILE_CELLS, target);
    hash_coordinates(out, other, tile);
    emit(out, U_AND_OR, target, other, TILE_CELLS - 1, target);

    aim_uniform(stubs, target, TILE_SKETCHES, guard);
    if (tile->reads)
        emit_mark_uniform(out, target, RZ, READ * TILE_SKETCH_BYTES);
    if (tile->writes)
        emit_mark_uniform(out, target, RZ, WRITTEN * TILE_SKETCH_BYTES);
}

void marks_add(struct stubs *stubs, size_t index)
{
    const struct line *line = &stubs->survey->lines[index];
    int capability = stubs->out.capability;
    unsigned guard = get(line->word, GUARD);
    struct access access;
    struct tile tile;
    if (line->operation->role == ACCESSES && stubs->room.scratch != NO_REGISTER &&
        access_of(line->word, capability, &access)) {
        mark_access(stubs, index, &access);
    } else if (line->operation->role == MOVES_TILE && tile_of(line->word, capability, &tile)) {
        mark_tile(stubs, &tile, guard);
    } else if (has_effect(line->operation, UNIFORM_GUARD)) {
        aim_uniform(stubs, ZERO, COUNTER_UNSEEN * COUNTER_BYTES, guard);
        emit_mark_uniform(&stubs->out, stubs->room.uniforms, RZ, 0);
    } else {
        stubs_raise(stubs, COUNTER_UNSEEN, guard);
    }
}

unsigned marks_first_slot_offset(int capability)
{
    return capability < BLACKWELL ? 48 : 0;
}
