#include "collector/twins/stubs/stubs.h"

static void leave_blank(struct stubs *stubs, bool is_upper)
{
    struct blank blank = {(uint32_t)stubs->out.code.size, is_upper};
    buffer_add(&stubs->blanks, &blank, sizeof blank);
}

void stubs_address(struct stubs *stubs, unsigned pair, unsigned index, uint32_t offset)
{
    leave_blank(stubs, false);
    emit(&stubs->out, index == ZERO ? MOVE : ADD, pair, index, offset, ZERO);
    overlap(&stubs->out);
    leave_blank(stubs, true);
    emit(&stubs->out, MOVE, pair + 1, 0, 0, 0);
}

void stubs_uniform_address(struct stubs *stubs, unsigned index, uint32_t offset)
{
    leave_blank(stubs, false);
    emit(&stubs->out, index == ZERO ? U_MOVE : U_ADD, stubs->room.uniforms, index, offset, ZERO);
    leave_blank(stubs, true);
    emit(&stubs->out, U_MOVE, stubs->room.uniforms + 1, 0, 0, 0);
}

void stubs_aim(struct stubs *stubs, unsigned index, uint32_t offset)
{
    if (room_is_per_thread(&stubs->room))
        stubs_address(stubs, stubs->room.address, index, offset);
    else
        stubs_uniform_address(stubs, ZERO, offset);
}

void stubs_mark(struct stubs *stubs, unsigned index, int32_t further, unsigned guard)
{
    if (room_is_per_thread(&stubs->room))
        emit_mark(&stubs->out, stubs->room.address, further);
    else
        emit_mark_uniform(&stubs->out, stubs->room.uniforms, index, further);
    only_if(&stubs->out, guard);
}

void stubs_raise(struct stubs *stubs, enum counter counter, unsigned guard)
{
    stubs_aim(stubs, ZERO, counter * COUNTER_BYTES);
    stubs_mark(stubs, ZERO, 0, guard);
}
