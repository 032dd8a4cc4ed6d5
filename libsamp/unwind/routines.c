/* One pass over all functions, for what a single one does not tell. */
#include "unwind/routines.h"

#include "base/error.h"
#include "code/effect.h"
#include "code/returns.h"
#include "code/segments.h"

enum {
    WIDEST_SEARCH = 48, /* routines on the way to another */
    MOST_TAILS = 64,    /* of one routine */
    MOVE_TO_MEMORY = 0xC7,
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
    struct samp_cursor first = samp_exe_bytes(exe, at->key);
    struct samp_cursor last = samp_exe_bytes(exe, samp_end_of(at) - 2);
    uint8_t opcode = samp_take_u8(&first);

    if ((opcode & ~7) == SAMP_OP_MOVE_TO_AX || opcode == MOVE_TO_MEMORY ||
        opcode == PUSH_NUMBER)
        add_number(numbers, samp_take_u16(&last));
}

uint32_t samp_routine_at(const struct samp_routines *r, uint64_t key)
{
    size_t rank = SAMP_RANK(&r->all, key);

    return rank && key < r->all.at[rank - 1].end ? (uint32_t)rank - 1 : SAMP_NONE;
}

samp_status samp_routine_flow(const struct samp_routines *r, uint32_t index,
                              struct samp_flow *flow, samp_error *err)
{
    struct samp_flow_bounds bounds = {.start = r->all.at[index].start,
                                      .limit = r->all.at[index].end};

    return samp_flow_make(flow, r->code, &bounds, err);
}

static bool add_tail(struct samp_routines *r, uint32_t index, uint64_t from, uint64_t to)
{
    struct samp_routine *routine = &r->all.at[index];
    struct samp_tail tail = {from, to, samp_routine_at(r, to)};

    if (tail.routine == SAMP_NONE || tail.routine == index ||
        routine->tail_count == MOST_TAILS)
        return true;
    for (uint32_t i = 0; i < routine->tail_count; i++)
        if (r->tails.at[routine->first_tail + i].to == to)
            return true;
    r->all.at[tail.routine].is_jumped_to |= to == r->all.at[tail.routine].start;
    routine->tail_count++;
    return SAMP_PUSH(&r->tails, tail);
}

/* Of the last instruction of a block. */
static bool note_end(struct samp_routines *r, uint32_t index,
                     const struct samp_flow_block *block,
                     const struct samp_instruction *at)
{
    struct samp_routine *routine = &r->all.at[index];

    if (at->step == SAMP_RETURNS) {
        struct samp_effect effect = samp_effect_at(r->code, at->key);

        routine->popped = -effect.pushed;
        routine->is_handler |= effect.kind == SAMP_ENDS_INTERRUPT;
    }
    if (at->step == SAMP_JUMPS && at->is_indirect && !block->edge_count)
        routine->open_jump = at->key;
    if (at->step != SAMP_CALLS && samp_goes_on(at) &&
        !add_tail(r, index, at->key, samp_end_of(at)))
        return false;
    return at->step == SAMP_CALLS || add_tail(r, index, at->key, at->target);
}

static samp_status survey(struct samp_routines *r, uint32_t index, struct samp_flow *flow,
                          struct numbers *numbers, samp_error *err)
{
    SAMP_TRY(samp_routine_flow(r, index, flow, err));
    r->all.at[index].first_tail = (uint32_t)r->tails.count;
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

        SAMP_TRY(samp_allocated(note_end(r, index, block, last), err));
    }
    return SAMP_OK;
}

static void mark_near_pointees(struct samp_routines *r, struct numbers *numbers)
{
    struct samp_cursor data = samp_exe_bytes(r->code->exe, r->code->data);

    for (uint16_t word = samp_take_u16(&data); !data.overrun; word = samp_take_u16(&data))
        add_number(numbers, word);
    for (uint32_t i = 0; i < r->all.count; i++) {
        uint64_t start = r->all.at[i].start;
        uint16_t offset = (uint16_t)(start - samp_code_offset(r->code, start, 0));

        if (numbers->bits[offset / 8] & 1U << offset % 8)
            r->all.at[i].pointee = i;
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
        r->all.at[index].is_entry = true;
    for (size_t i = 0; i < exe->other_entries.count; i++)
        if ((index = samp_routine_at(r, exe->other_entries.at[i])) != SAMP_NONE)
            r->all.at[index].pointee = index;
    for (uint32_t i = 0; i < r->all.count; i++) {
        struct samp_routine *routine = &r->all.at[i];

        if (!routine->is_called && !routine->is_jumped_to)
            routine->pointee = i;
        routine->is_handler |= starts_as_handler(exe, routine);
    }
}

/* A routine returns as the one does that it jumps to, and hands on how it is entered. */
static void share_along_tails(struct samp_routines *r, struct samp_routine *from)
{
    for (uint32_t i = 0; i < from->tail_count; i++) {
        const struct samp_tail *tail = &r->tails.at[from->first_tail + i];
        struct samp_routine *to = &r->all.at[tail->routine];

        if (from->popped == SAMP_NO_DEPTH) {
            from->popped = to->popped;
            from->is_handler |= to->is_handler;
        }
        if (to->pointee == SAMP_NONE)
            to->pointee = from->pointee;
        to->is_entry |= from->is_entry && !to->is_called;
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
        r->all.at[r->all.count++] =
            (struct samp_routine){.start = found->at[i].start,
                                  .end = found->at[i].end,
                                  .popped = SAMP_NO_DEPTH,
                                  .pointee = found->at[i].is_pointed_at ? i : SAMP_NONE,
                                  .open_jump = SAMP_NO_KEY};
    for (uint32_t i = 0; status == SAMP_OK && i < r->all.count; i++)
        status = survey(r, i, &flow, &numbers, err);
    samp_flow_free(&flow);
    SAMP_TRY(status);
    if (!code->exe->is_flat)
        mark_near_pointees(r, &numbers);
    mark_entries(r);
    for (unsigned round = 0; round < SAMP_LONGEST_ROUTE; round++)
        for (size_t i = 0; i < r->all.count; i++)
            share_along_tails(r, &r->all.at[i]);
    return SAMP_OK;
}

void samp_routines_free(struct samp_routines *r)
{
    free(r->all.at);
    free(r->tails.at);
    free(r->steps.at);
    *r = (struct samp_routines){0};
}

/* The routines that have been reached, breadth first. */
struct reached {
    struct {
        const struct samp_tail *tail; /* that led to it */
        uint32_t routine, previous, distance;
    } at[WIDEST_SEARCH];
    uint32_t count;
};

static void widen(const struct samp_routines *r, struct reached *reached, uint32_t index)
{
    const struct samp_routine *routine = &r->all.at[reached->at[index].routine];

    for (uint32_t i = 0; i < routine->tail_count && reached->count < WIDEST_SEARCH; i++) {
        const struct samp_tail *tail = &r->tails.at[routine->first_tail + i];

        reached->at[reached->count].tail = tail;
        reached->at[reached->count].routine = tail->routine;
        reached->at[reached->count].previous = index;
        reached->at[reached->count++].distance = reached->at[index].distance + 1;
    }
}

bool samp_find_route(const struct samp_routines *r, uint32_t from, uint32_t to,
                     struct samp_route *route)
{
    struct reached reached;

    reached.count = 1;
    reached.at[0].routine = from;
    reached.at[0].distance = route->count = 0;
    for (uint32_t i = 0; i < reached.count && reached.at[i].distance < SAMP_LONGEST_ROUTE;
         i++) {
        uint64_t open_jump = r->all.at[reached.at[i].routine].open_jump;

        if (to == SAMP_NONE ? open_jump == SAMP_NO_KEY : reached.at[i].routine != to) {
            widen(r, &reached, i);
            continue;
        }
        if (to == SAMP_NONE)
            route->tails[route->count++] =
                (struct samp_tail){open_jump, SAMP_NO_KEY, SAMP_NONE};
        for (; i > 0; i = reached.at[i].previous)
            route->tails[route->count++] = *reached.at[i].tail;
        return true;
    }
    return false;
}
