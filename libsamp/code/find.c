/* Finding the functions of an executable without symbols. Calls are followed from the
 * entry point on, and each call's target is a function. The gaps that this leaves are
 * then tried in order of address, which finds whatever else can be sampled: functions
 * behind pointers, interrupt handlers, and functions that are only jumped to. */
#include "code/find.h"

#include "base/limits.h"
#include "code/byte_flags.h"
#include "code/effect.h"
#include "code/find_clues.h"
#include "code/flow.h"

enum {
    /* The most instructions to decode, for each byte of code. Real code has one
     * instruction in three bytes and is followed about once, so only bytes that are
     * decoded over and over reach this bound. */
    EFFORT_PER_BYTE = 3,
    LEAST_EFFORT = 100000,
    WIDEST_HOLE = 32, /* in a function: padding, or a little dead code */
    /* Text that is taken for code shows a telltale opcode within this many
     * instructions. */
    FIRST_STEPS = 16,
    /* The most bytes of case values that lie in front of a sparse switch's table. */
    MOST_VALUE_BYTES = 64
};

typedef SAMP_ARRAY(uint64_t) link_addrs;

struct finder {
    struct samp_code *code;
    struct samp_byte_flags flags;
    /* The flow graph of the function that is being followed. */
    struct samp_flow flow;
    /* Targets of calls that have not been followed yet. */
    link_addrs called;
    /* Starts that wait until the functions which they jump across are known. */
    link_addrs postponed;
    link_addrs splits;       /* where other functions seem to start in the flow */
    uint64_t effort, wasted; /* in instructions; the latter on data */
};

static bool may_go_on(const struct finder *f)
{
    return f->effort < LEAST_EFFORT + (uint64_t)f->flags.size * EFFORT_PER_BYTE;
}

static uint64_t flow_end(const struct samp_flow *flow)
{
    return samp_end_of(&flow->instructions.at[flow->instructions.count - 1]);
}

static samp_status add_called(struct finder *f, uint64_t link_addr, samp_error *err)
{
    if (!samp_byte_flags_section(&f->flags, link_addr) ||
        samp_byte_flags_at(&f->flags, link_addr) & SAMP_BYTE_CALLED)
        return SAMP_OK;
    samp_byte_flags_add(&f->flags, link_addr, 1, SAMP_BYTE_CALLED | SAMP_BYTE_START);
    return samp_allocated(SAMP_PUSH(&f->called, link_addr), err);
}

static samp_status add_callee(struct finder *f, uint64_t link_addr, samp_error *err)
{
    samp_byte_flags_add(&f->flags, link_addr, 1, SAMP_BYTE_CALLEE);
    return add_called(f, link_addr, err);
}

static samp_status follow(struct finder *f, uint64_t start, samp_error *err)
{
    struct samp_flow_bounds bounds = {
        .start = start,
        .limit =
            samp_byte_flags_next_called(samp_byte_flags_section(&f->flags, start), start),
        .is_limit_guessed = true};

    SAMP_TRY(samp_flow_make(&f->flow, f->code, &bounds, err));
    f->effort += 4 + f->flow.instructions.count + f->flow.edges.count / 4;
    return SAMP_OK;
}

/* The highest addresses that the instructions so far lead to, by a jump and in any other
 * way. */
struct reach {
    uint64_t by_jump, otherwise;
    const struct samp_instruction *last; /* that is no padding */
};

/* Whether another function starts at `link_addr`, in the midst of the flow, provided that
 * no later jump leads back across it. This happens when the function before ends in a
 * tail call or in a call that does not return, or falls through. */
static bool may_split(const struct finder *f, const struct reach *reach,
                      uint64_t link_addr)
{
    if (!reach->last || reach->otherwise >= link_addr || reach->by_jump > link_addr)
        return false;

    bool is_pointed_at = samp_byte_flags_at(&f->flags, link_addr) & SAMP_BYTE_POINTED;
    /* Where the linker has turned a far call into a near one, a nop follows the call.
     * That byte is no gap between functions. */
    bool has_nop = reach->last->step == SAMP_CALLS && !f->code->exe->is_flat;
    bool is_apart = samp_end_of(reach->last) + has_nop < link_addr;

    /* After a push, no function starts: none ends in a push, and the rest of a prologue
     * merely looks like a whole one. */
    if (reach->last->step == SAMP_GOES_ON)
        return is_pointed_at && samp_has_prologue(f->code, link_addr) &&
               samp_effect_at(f->code, reach->last->link_addr).pushed <= 0;
    if (reach->last->step == SAMP_CALLS)
        return (is_pointed_at || is_apart) && samp_has_prologue(f->code, link_addr);
    if (reach->last->step == SAMP_BRANCHES || reach->by_jump != link_addr)
        return false;
    return is_pointed_at || (is_apart && samp_has_prologue(f->code, link_addr));
}

static void note_edge(struct finder *f, struct reach *reach,
                      const struct samp_instruction *from, uint64_t to)
{
    bool is_jump = from->step == SAMP_JUMPS && !from->is_indirect;

    if (is_jump)
        reach->by_jump = SAMP_MAX(reach->by_jump, to);
    else if (from->is_indirect ? from->step == SAMP_JUMPS : to == from->target)
        reach->otherwise = SAMP_MAX(reach->otherwise, to);
    while (f->splits.count && f->splits.at[f->splits.count - 1] > to)
        f->splits.count--;
}

/* Flags the functions that the flow has run into. */
static samp_status split(struct finder *f, samp_error *err)
{
    const struct samp_flow *flow = &f->flow;
    struct reach reach = {0};

    f->splits.count = 0;
    for (size_t i = 0; i < flow->blocks.count; i++) {
        const struct samp_flow_block *block = &flow->blocks.at[i];
        const struct samp_instruction *first = &flow->instructions.at[block->first];

        for (const struct samp_instruction *at = first; at < first + block->count; at++) {
            if (at->is_padding)
                continue;
            if (may_split(f, &reach, at->link_addr))
                SAMP_TRY(samp_allocated(SAMP_PUSH(&f->splits, at->link_addr), err));
            reach.last = at;
        }
        for (uint32_t k = 0; k < block->edge_count; k++)
            note_edge(f, &reach, &first[block->count - 1],
                      flow->blocks.at[flow->edges.at[block->first_edge + k]].link_addr);
    }
    for (size_t i = 0; i < f->splits.count; i++)
        samp_byte_flags_add(&f->flags, f->splits.at[i], 1, SAMP_BYTE_START);
    return SAMP_OK;
}

static void flag_stretch(struct finder *f, uint64_t start, uint64_t end, unsigned flag)
{
    f->effort += (end - start) / 256;
    samp_byte_flags_add(&f->flags, start, end - start, flag);
}

static samp_status add_calls(struct finder *f, samp_error *err)
{
    for (size_t i = 0; i < f->flow.instructions.count; i++) {
        const struct samp_instruction *at = &f->flow.instructions.at[i];

        if (at->step == SAMP_CALLS && !samp_is_local_call(f->code, at))
            SAMP_TRY(add_callee(f, at->target, err));
    }
    return SAMP_OK;
}

/* Accepts the current flow graph as real code, and flags its bytes accordingly. */
static samp_status accept(struct finder *f, samp_error *err)
{
    const struct samp_flow *flow = &f->flow;

    if (!flow->instructions.count)
        return SAMP_OK;
    for (size_t i = 0; i < flow->instructions.count; i++) {
        const struct samp_instruction *at = &flow->instructions.at[i];

        samp_byte_flags_add(&f->flags, at->link_addr, 1, SAMP_BYTE_FIRST);
        samp_byte_flags_add(&f->flags, at->link_addr + 1, at->size - 1U,
                            SAMP_BYTE_INSIDE);
        if (at->immediate != SAMP_NO_ADDR)
            samp_byte_flags_add(&f->flags, at->immediate, 1, SAMP_BYTE_POINTED);
        /* The compiler may not have known that the call never returns. Any code after the
         * call then still belongs to this function. */
        if (at->never_returns)
            samp_byte_flags_add(&f->flags, samp_end_of(at), 1, SAMP_BYTE_SPANNED);
    }
    for (size_t i = 0; i < flow->exits.count; i++)
        samp_byte_flags_add(&f->flags, flow->exits.at[i].to, 1, SAMP_BYTE_JUMPED);
    for (size_t i = 0; i < flow->tables.count; i++)
        flag_stretch(f, flow->tables.at[i].start, flow->tables.at[i].end,
                     SAMP_BYTE_INSIDE);
    flag_stretch(f, flow->instructions.at[0].link_addr, flow_end(flow),
                 SAMP_BYTE_SPANNED);
    return split(f, err);
}

static bool has_wide_hole(const struct samp_flow *flow)
{
    for (size_t i = 1; i < flow->instructions.count; i++)
        if (flow->instructions.at[i].link_addr >
            samp_end_of(&flow->instructions.at[i - 1]) + WIDEST_HOLE)
            return true;
    return false;
}

static samp_status take(struct finder *f, uint64_t start, bool may_postpone,
                        samp_error *err)
{
    SAMP_TRY(add_calls(f, err));
    if (may_postpone && has_wide_hole(&f->flow))
        return samp_allocated(SAMP_PUSH(&f->postponed, start), err);
    return accept(f, err);
}

static samp_status follow_calls(struct finder *f, samp_error *err)
{
    while ((f->called.count || f->postponed.count) && may_go_on(f)) {
        link_addrs *waiting = f->called.count ? &f->called : &f->postponed;
        uint64_t start = waiting->at[--waiting->count];

        SAMP_TRY(follow(f, start, err));
        SAMP_TRY(take(f, start, waiting == &f->called, err));
    }
    return SAMP_OK;
}

static bool is_inside(const struct finder *f, uint64_t link_addr)
{
    return (samp_byte_flags_at(&f->flags, link_addr) & SAMP_BYTE_TAKEN) ==
           SAMP_BYTE_INSIDE;
}

static bool fits(const struct finder *f, const struct samp_instruction *at)
{
    struct samp_cursor bytes = samp_exe_bytes(f->code->exe, at->link_addr);

    if (is_inside(f, at->link_addr) || (at->size == 2 && !samp_take_u16(&bytes)))
        return false;
    for (unsigned i = 1; i < at->size; i++)
        if (samp_byte_flags_at(&f->flags, at->link_addr + i) &
            (SAMP_BYTE_FIRST | SAMP_BYTE_CALLED))
            return false;
    return at->target == SAMP_NO_ADDR || !is_inside(f, at->target);
}

/* Whether the current flow graph looks like real code. Data decodes too, but soon gives
 * invalid instructions, or ones that overlap code which is already known. */
static bool is_plausible(const struct finder *f)
{
    const struct samp_flow *flow = &f->flow;

    if (!flow->instructions.count || flow->meets_bad_code)
        return false;

    uint64_t start = flow->instructions.at[0].link_addr;
    bool may_be_text = !samp_has_prologue(f->code, start) &&
                       !(samp_byte_flags_at(&f->flags, start) & SAMP_BYTE_JUMPED);

    for (size_t i = 0; i < flow->instructions.count; i++)
        if (!fits(f, &flow->instructions.at[i]) ||
            (may_be_text && i < FIRST_STEPS &&
             samp_looks_like_text(f->code, &flow->instructions.at[i])))
            return false;
    return true;
}

/* A switch's table lies just before its function, so what was decoded from `start` may
 * really be that table, or the case values in front of a sparse one. Returns where the
 * table ends, or `start` if there is none. */
static uint64_t pass_own_table(const struct finder *f, uint64_t start)
{
    uint64_t limit =
        samp_byte_flags_next_called(samp_byte_flags_section(&f->flags, start), start);
    uint64_t last = start + (samp_has_prologue(f->code, start) ? 0 : MOST_VALUE_BYTES);

    for (uint64_t link_addr = start; link_addr <= last && link_addr < limit;
         link_addr++) {
        uint64_t end = samp_pass_table(f->code, link_addr, limit);

        if (end > link_addr)
            return end;
        if (samp_flow_instruction_at(&f->flow, link_addr + 1) == SAMP_NONE)
            break;
    }
    return start;
}

/* Whether the instruction at `link_addr` is a return. Functions that push nothing share a
 * bare return, so a jump to one does not show which function the jump is in. */
static bool is_return(const struct finder *f, uint64_t link_addr)
{
    struct samp_instruction at;

    return samp_decode(f->code, link_addr, &at) && at.step == SAMP_RETURNS;
}

/* Whether the code at `link_addr`, which nothing is seen to reach, is still part of
 * `function`, as a case of a switch that was not understood would be. */
static bool continues(const struct finder *f, uint64_t function, uint64_t link_addr)
{
    if (samp_has_prologue(f->code, link_addr))
        return false;
    for (size_t i = 0; i < f->flow.exits.count; i++)
        if (f->flow.exits.at[i].to > function && f->flow.exits.at[i].to < link_addr &&
            !is_return(f, f->flow.exits.at[i].to))
            return true;
    return samp_byte_flags_at(&f->flags, link_addr) & SAMP_BYTE_SPANNED;
}

/* A walk over the gaps of a section. */
struct sweep {
    uint64_t link_addr;
    uint64_t function; /* the latest start */
    bool is_in_data;
};

/* Notes that the bytes at the sweep's position are data. A function may start at the very
 * next byte, so normally that is tried next. Once much effort has gone on data, the sweep
 * skips ahead instead, to bound the time. */
static void reject(struct finder *f, struct sweep *s)
{
    f->wasted += f->flow.instructions.count;
    if (f->wasted > f->flags.size / 2)
        s->link_addr += f->flow.instructions.count;
    s->is_in_data = true;
}

static samp_status try_gap(struct finder *f, struct sweep *s, samp_error *err)
{
    uint64_t link_addr = s->link_addr;
    unsigned filler = samp_filler_size(f->code, link_addr);

    s->link_addr += filler ? filler : 1;
    if (filler || (s->is_in_data && !samp_has_prologue(f->code, link_addr) &&
                   !(samp_byte_flags_at(&f->flags, link_addr) &
                     (SAMP_BYTE_POINTED | SAMP_BYTE_JUMPED))))
        return SAMP_OK;
    SAMP_TRY(follow(f, link_addr, err));

    uint64_t past_table = pass_own_table(f, link_addr);

    s->is_in_data = false;
    if (past_table > link_addr) {
        s->link_addr = past_table;
        return SAMP_OK;
    }
    if (!is_plausible(f)) {
        reject(f, s);
        return SAMP_OK;
    }
    if (!continues(f, s->function, link_addr))
        samp_byte_flags_add(&f->flags, s->function = link_addr, 1, SAMP_BYTE_START);
    SAMP_TRY(take(f, link_addr, true, err));
    return follow_calls(f, err);
}

/* A real-mode program is one section, whose code comes before its data. */
static uint64_t code_end(const struct finder *f,
                         const struct samp_flagged_section *section)
{
    uint64_t entry = f->code->exe->entry;
    uint64_t data = f->code->data;

    return section->start <= entry && entry < data ? SAMP_MIN(data, section->end)
                                                   : section->end;
}

static samp_status fill_gaps(struct finder *f, const struct samp_flagged_section *section,
                             samp_error *err)
{
    struct sweep s = {section->start, section->start, false};

    for (uint64_t end = code_end(f, section); s.link_addr < end && may_go_on(f);) {
        unsigned flags = section->flags[s.link_addr - section->start];

        if (flags & SAMP_BYTE_START)
            s.function = s.link_addr;
        if (flags & (SAMP_BYTE_TAKEN | SAMP_BYTE_CALLED)) {
            s.is_in_data = false;
            s.link_addr++;
        } else {
            SAMP_TRY(try_gap(f, &s, err));
        }
    }
    return SAMP_OK;
}

/* Lists the section's functions. Each ends where the next starts, and the last where its
 * instructions end. */
static samp_status collect(const struct samp_flagged_section *section,
                           samp_found_functions *found, samp_error *err)
{
    struct samp_found_function *last = NULL;

    for (uint64_t link_addr = section->start; link_addr < section->end; link_addr++) {
        unsigned flags = section->flags[link_addr - section->start];
        struct samp_found_function function = {link_addr, link_addr + 1, link_addr,
                                               flags & SAMP_BYTE_POINTED,
                                               flags & SAMP_BYTE_CALLEE};

        if (last && flags & SAMP_BYTE_TAKEN)
            last->end = link_addr + 1;
        if (!(flags & SAMP_BYTE_START))
            continue;
        if (last)
            last->end = link_addr;
        SAMP_TRY(
            samp_check_count(found->count + 1, SAMP_MAX_FUNCTIONS, "functions", err));
        SAMP_TRY(samp_allocated(SAMP_PUSH(found, function), err));
        last = &found->at[found->count - 1];
    }
    return SAMP_OK;
}

static samp_status find(struct finder *f, const uint64_t *known, size_t known_count,
                        samp_found_functions *found, samp_error *err)
{
    const struct samp_exe *exe = f->code->exe;

    SAMP_TRY(samp_byte_flags_start(&f->flags, exe, err));
    SAMP_TRY(add_callee(f, exe->entry, err));
    for (size_t i = 0; i < exe->other_entries.count; i++)
        SAMP_TRY(add_callee(f, exe->other_entries.at[i], err));
    for (size_t i = 0; i < known_count; i++)
        SAMP_TRY(add_called(f, known[i], err));
    SAMP_TRY(follow_calls(f, err));
    for (size_t i = 0; i < f->flags.sections.count; i++)
        SAMP_TRY(fill_gaps(f, &f->flags.sections.at[i], err));
    if (!may_go_on(f))
        return samp_fail(err, SAMP_E_LIMIT, "its code is too tangled to follow");
    for (size_t i = 0; i < f->flags.sections.count; i++)
        SAMP_TRY(collect(&f->flags.sections.at[i], found, err));
    return SAMP_OK;
}

samp_status samp_find_functions(struct samp_code *code, const uint64_t *known,
                                size_t known_count, samp_found_functions *found,
                                samp_error *err)
{
    struct finder f = {.code = code};
    samp_status status = find(&f, known, known_count, found, err);

    samp_byte_flags_free(&f.flags);
    samp_flow_free(&f.flow);
    free(f.called.at);
    free(f.postponed.at);
    free(f.splits.at);
    return status;
}
