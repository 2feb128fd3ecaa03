#include "collector/twins/stubs/room.h"

enum {
    MOST_REGISTERS = 255,
    /* The hardware keeps the last two of a thread's registers for itself. */
    RESERVED_REGISTERS = 2,
    UNIFORM_REGISTERS = 63,
};

/* Opcodes with their forms. */
enum {
    MOV_CONSTANT = 0xa02,
    IMAD_CONSTANT = 0x624,
    LDC = 0xb82,
    IADD3_NUMBER = 0x810,
    IADD_NUMBER = 0x835,
    VIADD_NUMBER = 0x836,
};

static bool loads_stack_pointer(instruction word, unsigned constant)
{
    unsigned code = get(word, BITS(0, 12));
    bool moves = code == MOV_CONSTANT ||
                 ((code == LDC || code == IMAD_CONSTANT) && get(word, SOURCE_A) == RZ);
    return moves && reads_bank(word, 0) && get(word, CONSTANT_OFFSET) == constant;
}

static bool adds_frame(instruction word)
{
    unsigned code = get(word, BITS(0, 12));
    bool adds = code == IADD_NUMBER || code == VIADD_NUMBER ||
                (code == IADD3_NUMBER && get(word, SOURCE_C) == RZ);
    /* The bits say: no negation, no second half, and no carry. */
    return adds && get(word, SOURCE_A) == STACK_POINTER && get(word, BITS(72, 3)) == 0;
}

/* Beside its use for the stack, the compiler reads it wherever any value will do. */
static bool may_read_stack_pointer(instruction word)
{
    return get(word, SOURCE_A) == STACK_POINTER || get(word, SOURCE_C) == STACK_POINTER ||
           (get(word, SOURCE_B) == STACK_POINTER && get(word, FORM) == FORM_REGISTERS);
}

/* False unless the register has one known value in all threads. */
static bool find_stack(const struct kernel *kernel, const struct survey *survey,
                       struct stack *stack)
{
    *stack = (struct stack){.constant = kernel->capability < BLACKWELL ? 0x28 : 0x37c};
    unsigned writers = 0;
    bool has_branched = false;
    for (size_t i = 0; i < survey->count; i++) {
        const struct line *line = &survey->lines[i];
        has_branched |= line->is_target || line->operation->role == BRANCHES;
        stack->is_used |= may_read_stack_pointer(line->word) || line->operation->role == CALLS_OUT;
        if (!writes_register(line->operation, line->word, STACK_POINTER))
            continue;
        bool expected = writers == 0 ? i == 0 && loads_stack_pointer(line->word, stack->constant)
                                     : writers == 1 && adds_frame(line->word);
        if (!expected || has_branched || get(line->word, GUARD) != PT ||
            get(line->word, DESTINATION) != STACK_POINTER)
            return false;
        stack->last_writer = i;
        stack->frame = writers++ ? (int32_t)get(line->word, NUMBER) : 0;
    }
    return writers > 0;
}

static bool touches_late(const struct line *line, unsigned first, unsigned end)
{
    static const struct {
        unsigned effect, first_bit;
    } operands[] = {{R, 16}, {D, 16}, {A, 24}, {B, 32}, {C, 64}};
    for (size_t i = 0; i < sizeof operands / sizeof *operands; i++) {
        unsigned number = get(line->word, BITS(operands[i].first_bit, 8));
        if (has_effect(line->operation, operands[i].effect) && number >= first && number < end)
            return true;
    }
    return false;
}

/* Returns the scoreboard as a mask. */
static unsigned hold_scoreboard(const struct survey *survey, struct line *line, struct field field)
{
    if (get(line->word, field) == NO_SCOREBOARD) {
        line->word = with(line->word, field, survey->scoreboard);
        /* The next line would not yet see it held. */
        if (get(line->word, STALL) == 1)
            line->word = with(line->word, STALL, 2);
    }
    return mask_of(get(line->word, field));
}

/*
 * The compiler leaves out a scoreboard where it will not use the register again, or where a later
 * instruction's scoreboard stands for both. The stubs can't overwrite such a register unawares.
 */
static void add_scoreboards(struct survey *survey, struct room *room)
{
    for (size_t i = 0; i < survey->count; i++) {
        struct line *line = &survey->lines[i];
        if (!(line->operation->effects & (LATE | survey->late_units)))
            continue;
        bool writes = has_effect(line->operation, R) && get(line->word, DESTINATION) != RZ;
        if (!room_is_per_thread(room) && touches_late(line, 0, EXIT_REGISTERS) &&
            get(line->word, WRITE_SCOREBOARD) == NO_SCOREBOARD)
            hold_scoreboard(survey, line, writes ? WRITE_SCOREBOARD : READ_SCOREBOARD);

        if (room->scratch != STACK_POINTER || !touches_late(line, STACK_POINTER, STACK_POINTER + 1))
            continue;
        bool is_writer = writes_register(line->operation, line->word, STACK_POINTER);
        unsigned mask =
            hold_scoreboard(survey, line, is_writer ? WRITE_SCOREBOARD : READ_SCOREBOARD);
        room->stack.wait_mask |= i >= room->stack.last_writer ? mask : 0;
        room->stack.is_used |= !is_writer;
    }
}

static uint64_t first_of_pairs(uint64_t spare)
{
    return spare & spare >> 1 & UINT64_C(0x5555555555555555);
}

static unsigned highest(uint64_t mask)
{
    return 63 - (unsigned)__builtin_clzll(mask);
}

/* Each sum gets 64 bits as long as that leaves 32 for all the others. */
static bool place_uniform_sums(const struct survey *survey, uint64_t spare, struct room *room)
{
    int waiting = 0;
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++)
        waiting += survey->units[kind] != 0;
    if (__builtin_popcountll(spare) < waiting)
        return false;
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (!survey->units[kind])
            continue;
        bool is_wide = first_of_pairs(spare) && __builtin_popcountll(spare) > waiting;
        unsigned number = highest(is_wide ? first_of_pairs(spare) : spare);
        room->sums[kind] = (struct sum){number, is_wide};
        spare &= ~((is_wide ? UINT64_C(3) : UINT64_C(1)) << number);
        waiting--;
    }
    return true;
}

/* Registers after the kernel's own. A pair starts at an even one. */
static unsigned add_registers(struct room *room, unsigned count)
{
    unsigned first = (room->registers - RESERVED_REGISTERS + count - 1) / count * count;
    room->registers = first + count + RESERVED_REGISTERS;
    return first;
}

static void place_sums_per_thread(const struct survey *survey, struct room *room)
{
    room->scratch = add_registers(room, 1);
    room->address = add_registers(room, 2);
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (survey->units[kind])
            room->sums[kind] = (struct sum){add_registers(room, 2), true};
    }
}

static bool can_have(const struct survey *survey, unsigned registers)
{
    return registers <= MOST_REGISTERS && !survey_has(survey, SETS_REGISTER_COUNT);
}

bool room_find(const struct kernel *kernel, struct survey *survey, bool for_footprint,
               unsigned habits, struct room *room, struct why *why)
{
    const unsigned fewest = EXIT_REGISTERS + RESERVED_REGISTERS;
    *room = (struct room){
        .registers = kernel->registers < fewest ? fewest : kernel->registers,
        .scratch = NO_REGISTER,
        .address = NO_REGISTER,
    };
    uint64_t spare = ~survey->uniforms_written &
                     ((UINT64_C(1) << (habits & FEW_UNIFORMS ? 4 : UNIFORM_REGISTERS)) - 1);
    if (kernel->capability >= TURING) {
        if (!first_of_pairs(spare))
            return REFUSE(why, "it has no uniform registers to spare");
        room->uniforms = (unsigned)__builtin_ctzll(first_of_pairs(spare));
        spare &= ~(UINT64_C(3) << room->uniforms);
    }

    if (kernel->capability < TURING || habits & AS_ON_VOLTA ||
        !place_uniform_sums(survey, spare, room)) {
        place_sums_per_thread(survey, room);
        if (!can_have(survey, room->registers) || survey_has(survey, WORKS_AS_DESCRIBED))
            return REFUSE(why, "it has no registers to spare for the sums");
    } else if (for_footprint && survey_has(survey, ACCESSES)) {
        if (!(habits & NO_BORROWING) && find_stack(kernel, survey, &room->stack))
            room->scratch = STACK_POINTER;
        else if (can_have(survey, room->registers + 1))
            room->scratch = add_registers(room, 1);
        else if (!survey_has(survey, MOVES_TILE)) /* with tiles, it may never get to the others */
            return REFUSE(why, "it has no register to spare for the footprint");
    }
    add_scoreboards(survey, room);
    return true;
}
