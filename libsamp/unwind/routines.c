/* One pass over all functions, for what a single one does not tell. */
#include "unwind/routines.h"

#include "base/error.h"
#include "code/effect.h"
#include "code/segments.h"

enum {
    MOST_JUMPS = 64, /* out of one routine, to different functions or labels */
    MOVE_TO_MEMORY = 0xC7,
    FAR_RETURN = 0xCB,
    FAR_RETURN_AND_POP = 0xCA,
    PUSH_NUMBER = 0x68
};

/* The numbers that 16-bit code and data hold, any of which may be a near pointer. */
struct numbers {
    uint8_t bits[(UINT16_MAX + 1) / 8];
};

static void add_number(struct numbers *numbers, uint16_t number)
{
    numbers->bits[number / 8] |= (uint8_t)(1U << number % 8);
}

static void add_immediate(struct numbers *numbers, const struct samp_exe *exe,
                          const struct samp_instruction *at)
{
    struct samp_cursor first = samp_exe_bytes(exe, at->link_addr);
    struct samp_cursor last = samp_exe_bytes(exe, samp_end_of(at) - 2);
    uint8_t opcode = samp_take_u8(&first);

    if ((opcode & ~7) == SAMP_OP_MOVE_TO_AX || opcode == MOVE_TO_MEMORY ||
        opcode == PUSH_NUMBER)
        add_number(numbers, samp_take_u16(&last));
}

uint32_t samp_routine_at(const struct samp_routines *r, uint64_t link_addr)
{
    size_t rank = SAMP_RANK(&r->all, link_addr);

    return rank && link_addr < r->all.at[rank - 1].end ? (uint32_t)rank - 1 : SAMP_NONE;
}

samp_status samp_routine_flow(const struct samp_routines *r, uint32_t index,
                              struct samp_flow *flow, samp_error *err)
{
    struct samp_flow_bounds bounds = {.start = r->all.at[index].start,
                                      .limit = r->all.at[index].end};

    return samp_flow_make(flow, r->code, &bounds, err);
}

/* Whether a jump is known that leads to the same routine in the same way: both to its
 * start, or both into it. The flow's exits are sorted, so that would be the latest. */
static bool repeats_jump(const struct samp_routines *r,
                         const struct samp_routine *routine,
                         const struct samp_jump_out *jump)
{
    const struct samp_jump_out *latest =
        routine->jump_count ? &r->jumps.at[r->jumps.count - 1] : NULL;
    uint64_t start = r->all.at[jump->routine].start;

    return latest && latest->routine == jump->routine &&
           (latest->to == start) == (jump->to == start);
}

static bool add_jump(struct samp_routines *r, uint32_t index,
                     const struct samp_flow *flow, const struct samp_flow_exit *exit)
{
    struct samp_routine *routine = &r->all.at[index];
    struct samp_jump_out jump = {exit->from, exit->to, samp_routine_at(r, exit->to),
                                 SAMP_NONE};
    uint32_t from = samp_flow_instruction_at(flow, exit->from);

    /* Watcom leaves out a tail call's jump to the very next function, even after a call.
     * But the last call of start-up code does not return, whether that shows or not. */
    if (jump.routine == SAMP_NONE || from == SAMP_NONE ||
        (flow->instructions.at[from].step == SAMP_CALLS &&
         index == samp_routine_at(r, r->code->exe->entry)) ||
        routine->jump_count == MOST_JUMPS || repeats_jump(r, routine, &jump))
        return true;

    struct samp_routine *target = &r->all.at[jump.routine];

    if (jump.to == target->start) {
        jump.next_to_start = target->first_jump_to_start;
        target->first_jump_to_start = (uint32_t)r->jumps.count;
    }
    routine->jump_count++;
    return SAMP_PUSH(&r->jumps, jump);
}

/* Pushing an address and returning to it is a jump through a pointer. */
static bool pushes_before_return(const struct samp_code *code,
                                 const struct samp_flow_block *block,
                                 const struct samp_instruction *last)
{
    int64_t pushed = 0;

    for (const struct samp_instruction *at = last + 1 - block->count; at < last; at++)
        if (at->step == SAMP_CALLS)
            return false;
    for (const struct samp_instruction *at = last + 1 - block->count; at < last; at++) {
        struct samp_effect effect = samp_effect_at(code, at->link_addr);

        if (effect.kind != SAMP_MOVES_STACK && effect.kind != SAMP_INTERRUPTS)
            return false;
        pushed += effect.kind == SAMP_MOVES_STACK ? effect.pushed : 0;
    }
    return pushed > 0;
}

static void note_block_end(struct samp_routines *r, uint32_t index,
                           const struct samp_flow_block *block,
                           const struct samp_instruction *last)
{
    struct samp_routine *routine = &r->all.at[index];

    if (last->step == SAMP_RETURNS && pushes_before_return(r->code, block, last)) {
        routine->indirect_jump = last->link_addr;
    } else if (last->step == SAMP_RETURNS) {
        struct samp_effect effect = samp_effect_at(r->code, last->link_addr);
        struct samp_cursor bytes = samp_exe_bytes(r->code->exe, last->link_addr);
        uint8_t opcode = samp_take_u8(&bytes);

        routine->popped = -effect.pushed;
        routine->returns_far = opcode == FAR_RETURN || opcode == FAR_RETURN_AND_POP;
        routine->returns_near = effect.kind == SAMP_MOVES_STACK && !routine->returns_far;
        routine->is_handler |= effect.kind == SAMP_ENDS_INTERRUPT;
    }
    if (last->step == SAMP_JUMPS && last->is_indirect && !block->edge_count)
        routine->indirect_jump = last->link_addr;
}

static samp_status survey(struct samp_routines *r, uint32_t index, struct samp_flow *flow,
                          struct numbers *numbers, samp_error *err)
{
    SAMP_TRY(samp_routine_flow(r, index, flow, err));
    r->all.at[index].first_jump = (uint32_t)r->jumps.count;
    for (size_t i = 0; i < flow->instructions.count; i++) {
        const struct samp_instruction *at = &flow->instructions.at[i];
        uint32_t callee =
            at->step == SAMP_CALLS ? samp_routine_at(r, at->target) : SAMP_NONE;

        if (!r->code->exe->is_flat)
            add_immediate(numbers, r->code->exe, at);
        if (callee != SAMP_NONE && r->all.at[callee].start == at->target)
            r->all.at[callee].is_called = true;
    }
    for (size_t i = 0; i < flow->blocks.count; i++) {
        const struct samp_flow_block *block = &flow->blocks.at[i];
        const struct samp_instruction *last =
            &flow->instructions.at[block->first + block->count - 1];

        note_block_end(r, index, block, last);
    }
    for (size_t i = 0; i < flow->exits.count; i++)
        SAMP_TRY(samp_allocated(add_jump(r, index, flow, &flow->exits.at[i]), err));
    return SAMP_OK;
}

static void mark_near_pointer_targets(struct samp_routines *r, struct numbers *numbers)
{
    struct samp_cursor data = samp_exe_bytes(r->code->exe, r->code->data);

    for (uint16_t word = samp_take_u16(&data); !data.overrun; word = samp_take_u16(&data))
        add_number(numbers, word);
    for (uint32_t i = 0; i < r->all.count; i++) {
        uint64_t start = r->all.at[i].start;
        uint16_t offset = (uint16_t)(start - samp_code_offset(r->code, start, 0));

        if (numbers->bits[offset / 8] & 1U << offset % 8)
            r->all.at[i].pointer_target = i;
    }
}

/* A handler that ends in _chain_intr has no iret, and shows only in how Watcom starts it:
 * by pushing all registers, with or without pusha. */
static bool starts_as_handler(const struct samp_exe *exe,
                              const struct samp_routine *routine)
{
    struct samp_cursor bytes = samp_exe_bytes(exe, routine->start);
    uint32_t first = samp_take_u32(&bytes);

    return !routine->is_called && routine->popped == SAMP_NO_DEPTH &&
           ((first & 0xFFFFFF) == 0x061E60 ||
            (first == 0x53525150 && samp_take_u8(&bytes) == 0x54));
}

/* What nothing calls or jumps to can only be reached through a pointer, seen or not. */
static void mark_entries(struct samp_routines *r)
{
    const struct samp_exe *exe = r->code->exe;
    uint32_t index = samp_routine_at(r, exe->entry);

    if (index != SAMP_NONE)
        r->all.at[index].is_start = true;
    for (size_t i = 0; i < exe->other_entries.count; i++)
        if ((index = samp_routine_at(r, exe->other_entries.at[i])) != SAMP_NONE)
            r->all.at[index].pointer_target = index;
    for (uint32_t i = 0; i < r->all.count; i++) {
        struct samp_routine *routine = &r->all.at[i];

        if (!routine->is_called && routine->first_jump_to_start == SAMP_NONE &&
            routine->start == routine->entry)
            routine->pointer_target = i;
        routine->is_handler |= starts_as_handler(exe, routine);
    }
}

static void share_pointer_target(struct samp_routines *r, const struct samp_routine *from,
                                 uint32_t index)
{
    struct samp_routine *to = &r->all.at[index];

    if (from->pointer_target == SAMP_NONE || to->pointer_target == index)
        return;
    to->pointer_target =
        to->pointer_target == SAMP_NONE || to->pointer_target == from->pointer_target
            ? from->pointer_target
            : SAMP_SEVERAL_ROUTINES;
}

/* A routine returns as the one does that it jumps to, and hands on how it is entered. */
static void share_along_jumps(struct samp_routines *r, struct samp_routine *from)
{
    for (uint32_t i = 0; i < from->jump_count; i++) {
        const struct samp_jump_out *jump = &r->jumps.at[from->first_jump + i];
        struct samp_routine *to = &r->all.at[jump->routine];

        if (from->popped == SAMP_NO_DEPTH) {
            from->popped = to->popped;
            from->is_handler |= to->is_handler;
        }
        share_pointer_target(r, from, jump->routine);
        to->is_start |= from->is_start && !to->is_called;
    }
}

samp_status samp_routines_make(struct samp_routines *r, struct samp_code *code,
                               const samp_found_functions *found, samp_error *err)
{
    struct samp_flow flow = {0};
    struct numbers numbers = {{0}};
    samp_status status = samp_allocated(SAMP_RESERVE(&r->all, found->count), err);

    r->code = code;
    for (uint32_t i = 0; status == SAMP_OK && i < found->count; i++)
        r->all.at[r->all.count++] = (struct samp_routine){
            .start = found->at[i].start,
            .end = found->at[i].end,
            .entry = found->at[i].entry,
            .first_jump_to_start = SAMP_NONE,
            .popped = SAMP_NO_DEPTH,
            .pointer_target = found->at[i].is_pointed_at ? i : SAMP_NONE,
            .indirect_jump = SAMP_NO_ADDR};
    for (uint32_t i = 0; status == SAMP_OK && i < r->all.count; i++)
        status = survey(r, i, &flow, &numbers, err);
    samp_flow_free(&flow);
    SAMP_TRY(status);
    if (!code->exe->is_flat)
        mark_near_pointer_targets(r, &numbers);
    mark_entries(r);
    for (unsigned round = 0; round < SAMP_MOST_TAIL_CALLS; round++)
        for (size_t i = 0; i < r->all.count; i++)
            share_along_jumps(r, &r->all.at[i]);
    return SAMP_OK;
}

void samp_routines_free(struct samp_routines *r)
{
    free(r->all.at);
    free(r->jumps.at);
    free(r->rules.at);
    *r = (struct samp_routines){0};
}
