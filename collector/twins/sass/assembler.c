/* The encodings and stalls are those of ptxas. tests/twins checks them with nvdisasm. */
#include "collector/twins/sass/assembler.h"

#include "collector/twins/sass/operations.h"

/* In cycles: no less than ptxas leaves on any architecture. */
enum {
    ISSUE = 2, /* also the least between taking a scoreboard and waiting for it */
    QUICK_UNIFORM = 2,
    UNIFORM = 4, /* for more uniform arithmetic */
    BRANCH = 5,
    ARITHMETIC = 6,
    AFTER_UNIFORM = 7,
    FOR_LATE_READER = 10,
    PREDICATE = 13,
};

enum operands {
    HAS_D = 1,
    HAS_A = 2,
    HAS_B = 4,
    HAS_N = 8,
    HAS_C = 16,
    DANC = HAS_D | HAS_A | HAS_N | HAS_C,
    DABC = HAS_D | HAS_A | HAS_B | HAS_C,
};

static const struct encoding {
    uint64_t low, high;
    uint8_t operands, stall;
    bool is_late;
} encodings[] = {
    [NOTHING] = {0x7918, 0, 0, 0},
    [PAUSE] = {0x7918, 0, 0, BRANCH},
    [STOP] = {0x794d, 0x03800000, 0, BRANCH},
    [MOVE] = {0x7802, 0x00000f00, HAS_D | HAS_N, ARITHMETIC},
    [MOVE_UNIFORM] = {0x7c02, 0x08000f00, HAS_D | HAS_B, ARITHMETIC},
    [ADD] = {0x7810, 0x07ffe000, DANC, ARITHMETIC},
    [ADD_UNIFORM] = {0x7c10, 0x0fffe000, DABC, ARITHMETIC},
    [MULTIPLY] = {0x7224, 0x078e0200, DABC, ARITHMETIC},
    [MULTIPLY_ADD] = {0x7824, 0x078e0200, DANC, ARITHMETIC},
    [MULTIPLY_ADD_WIDE] = {0x7825, 0x078e0000, DANC, ARITHMETIC},
    [SHIFT] = {0x7819, 0x00001200, DANC, ARITHMETIC},
    [AND] = {0x7812, 0x078ec000, DANC, ARITHMETIC},
    [TEST] = {0x7212, 0x0780c000, DABC, PREDICATE},
    [TO_FLOAT] = {0x7306, 0x00209000, HAS_D | HAS_B, ISSUE, true},
    [ACTIVE_THREADS] = {0x7806, 0x038e0100, HAS_D, ARITHMETIC},
    [LOWER_THREADS] = {0x7919, 0x00003900, HAS_D, ISSUE, true},
    [LANE] = {0x7919, 0x00000000, HAS_D, ISSUE, true},
    [SM] = {0x7919, 0x00004300, HAS_D, ISSUE, true},

    [U_MOVE] = {0x7882, 0, HAS_D | HAS_N, QUICK_UNIFORM},
    [U_ADD] = {0x7890, 0x0fffe000, DANC, UNIFORM},
    [U_SUBTRACT] = {0x8000000000007290, 0x0fffe000, DABC, UNIFORM},
    [U_MULTIPLY] = {0x72a4, 0x0f8e0200, DABC, UNIFORM},
    [U_MULTIPLY_ADD] = {0x78a4, 0x0f8e0200, DANC, UNIFORM},
    [U_MULTIPLY_ADD_WIDE] = {0x78a5, 0x0f8e0000, DANC, UNIFORM},
    [U_SHIFT] = {0x7899, 0x08001200, DANC, UNIFORM},
    [U_SHIFT_BY] = {0x7299, 0x08011600, DABC, UNIFORM},
    [U_AND] = {0x7892, 0x0f8ec000, DANC, UNIFORM},
    [U_AND_OR] = {0x7892, 0x0f8eea00, DANC, UNIFORM},
    [U_XOR] = {0x7892, 0x0f8e3c00, DANC, UNIFORM},
    [U_OR] = {0x7292, 0x0f8efc00, DABC, UNIFORM},
    [U_COUNT_BITS] = {0x72bf, 0x08000000, HAS_D | HAS_B, UNIFORM},
    [U_HIGHEST_BIT] = {0x72bd, 0x080e0000, HAS_D | HAS_B, UNIFORM},
};

#define MEMORY_OFFSET BITS(40, 24)

static instruction encode(uint64_t low, uint64_t high, unsigned stall)
{
    instruction word = with((instruction)high << 64 | low, STALL, stall);
    return with(with(word, WRITE_SCOREBOARD, NO_SCOREBOARD), READ_SCOREBOARD, NO_SCOREBOARD);
}

static instruction word_at(const struct assembler *out, size_t at)
{
    instruction word;
    bytes_read(buffer_bytes(&out->code), at, &word, sizeof word);
    return word;
}

void change_field(struct assembler *out, size_t at, struct field field, unsigned value)
{
    instruction word = with(word_at(out, at), field, value);
    buffer_write(&out->code, at, &word, sizeof word);
}

static void change_last(struct assembler *out, struct field field, unsigned value)
{
    change_field(out, out->code.size - INSTRUCTION_BYTES, field, value);
}

static void stall_at_least(struct assembler *out, unsigned cycles)
{
    if (get(word_at(out, out->code.size - INSTRUCTION_BYTES), STALL) < cycles)
        change_last(out, STALL, cycles);
}

void emit_copy(struct assembler *out, instruction word)
{
    word = with(word, WAIT_MASK, get(word, WAIT_MASK) | out->wait_mask);
    out->wait_mask = 0;
    out->is_after_uniform_arithmetic = false;
    buffer_add(&out->code, &word, sizeof word);
}

/* For an instruction that is no uniform arithmetic, but may share a register with the last. */
static void emit_other(struct assembler *out, instruction word)
{
    if (out->is_after_uniform_arithmetic)
        stall_at_least(out, AFTER_UNIFORM);
    emit_copy(out, word);
}

/* Such an instruction needs its sources earlier than others do. */
static void emit_late(struct assembler *out, instruction word, struct field scoreboard,
                      bool has_sources)
{
    if (has_sources)
        stall_at_least(out, FOR_LATE_READER);
    emit_copy(out, with(word, scoreboard, out->scoreboard));
    catch_up(out);
}

void emit(struct assembler *out, enum form form, unsigned d, unsigned a, uint32_t b, unsigned c)
{
    const struct encoding *encoding = &encodings[form];
    unsigned zero = form >= U_MOVE ? uniform_zero(out->capability) : RZ;
    instruction word = encode(encoding->low, encoding->high, encoding->stall);
    if (encoding->operands & HAS_D)
        word = with(word, DESTINATION, d);
    if (encoding->operands & HAS_A)
        word = with(word, SOURCE_A, a == ZERO ? zero : a);
    if (encoding->operands & (HAS_B | HAS_N))
        word = with(word, encoding->operands & HAS_N ? NUMBER : SOURCE_B, b);
    if (encoding->operands & HAS_C)
        word = with(word, SOURCE_C, c == ZERO ? zero : c);
    if (encoding->is_late)
        emit_late(out, word, WRITE_SCOREBOARD, encoding->operands & HAS_B);
    else if (form <= U_MOVE)
        emit_other(out, with(word, KEEP_WARP, form == STOP));
    else
        emit_copy(out, word);
    out->is_after_uniform_arithmetic = form > U_MOVE;
}

void only_if(struct assembler *out, unsigned guard)
{
    change_last(out, GUARD, guard);
}

void overlap(struct assembler *out)
{
    change_last(out, STALL, ISSUE);
    out->wait_mask = 0;
}

void catch_up(struct assembler *out)
{
    out->wait_mask |= mask_of(out->scoreboard);
}

void emit_vote(struct assembler *out, unsigned d, unsigned predicate)
{
    instruction word = encode(0x7886, 0x000e0100, QUICK_UNIFORM);
    emit_copy(out, with(with(word, DESTINATION, d), CONDITION, predicate));
}

void emit_constant(struct assembler *out, unsigned d, unsigned offset)
{
    if (out->capability < BLACKWELL) {
        instruction word = encode(0x7ab9, 0x00000800, QUICK_UNIFORM);
        emit_other(out, with(with(word, DESTINATION, d), CONSTANT_OFFSET, offset));
    } else {
        instruction word = encode(0xff0077ac, 0x08000800, ISSUE);
        emit_late(out, with(with(word, DESTINATION, d), BITS(37, 17), offset), WRITE_SCOREBOARD,
                  true);
    }
}

void emit_set_if_zero(struct assembler *out, unsigned predicate, unsigned uniform)
{
    /* p = uniform == 0 || p, or for a negated one p = uniform != 0 && p. */
    instruction word = encode(0xff007c0c, predicate & NOT ? 0x08705270 : 0x08702670, PREDICATE);
    word = with(with(word, FIRST_RESULT, predicate), CONDITION, predicate & ~NOT);
    emit_other(out, with(word, SOURCE_B, uniform));
}

/* Ampere changed how a store says its scope. */
static void emit_store(struct assembler *out, uint64_t low, uint64_t high, uint64_t older_high,
                       unsigned address, int32_t offset)
{
    instruction word = encode(low, out->capability < AMPERE ? older_high : high, ISSUE);
    word = with(with(word, SOURCE_A, address), MEMORY_OFFSET, (uint32_t)offset);
    emit_late(out, word, READ_SCOREBOARD, true);
}

void emit_mark(struct assembler *out, unsigned pair, int32_t offset)
{
    emit_store(out, 0xff00007386, 0x00100100, 0x0010e100, pair, offset);
}

void emit_mark_uniform(struct assembler *out, unsigned pair, unsigned index, int32_t offset)
{
    /* Before Hopper, a zero index is said to have 64 bits. */
    unsigned operand = pair | (index == RZ && out->capability < HOPPER ? 0x04000000 : 0);
    emit_store(out, 0xff00007986, 0x08100100 | operand, 0x0810e100 | operand, index, offset);
}

void emit_add_to_memory(struct assembler *out, unsigned pair, int32_t offset, unsigned value)
{
    emit_store(out, 0x798e | (uint64_t)value << 32, 0x0010e500, 0x00114500, pair, offset);
}

void aim_branch(struct assembler *out, size_t branch, size_t to)
{
    int64_t distance = (int64_t)to - (int64_t)branch - INSTRUCTION_BYTES;
    instruction word = with_branch_distance(word_at(out, branch), distance, out->capability);
    buffer_write(&out->code, branch, &word, sizeof word);
}

void emit_branch(struct assembler *out, size_t to, unsigned guard, unsigned condition)
{
    instruction word = with(encode(0x7947, 0x03800000, BRANCH), KEEP_WARP, 1);
    emit_copy(out, with(with(word, GUARD, guard), CONDITION, condition));
    aim_branch(out, out->code.size - INSTRUCTION_BYTES, to);
}
