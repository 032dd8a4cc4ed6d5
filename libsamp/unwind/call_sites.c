/* Finding the call before a return address, and recognising the call of main. */
#include "unwind/call_sites.h"

#include "code/effect.h"
#include "code/returns.h"
#include "unwind/rules.h"

enum {
    LONGEST_CALL = 8,
    STEPS_TO_EXIT = 8,
    LONGEST_START = 400 /* instructions in an entry routine */
};

static bool never_returns(struct samp_code *code, struct samp_instruction call)
{
    call.step = SAMP_CALLS;
    return samp_note_return(code, &call, SAMP_NO_ADDR) && call.never_returns;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than `steps`
static bool soon_exits(struct samp_code *code, uint64_t link_addr, unsigned steps)
{
    struct samp_instruction at;

    for (uint64_t previous = SAMP_NO_ADDR; steps-- && samp_decode(code, link_addr, &at);
         previous = link_addr, link_addr += at.size) {
        if (at.step == SAMP_CALLS || at.step == SAMP_JUMPS)
            return never_returns(code, at);
        if (at.step == SAMP_BRANCHES && soon_exits(code, at.target, steps))
            return true;
        if (!samp_note_return(code, &at, previous) || !samp_goes_on(&at))
            return at.never_returns;
    }
    return false;
}

/* Start-up code gives what main returns to exit. */
static bool has_result_for_exit(struct samp_code *code,
                                const struct samp_instruction *call)
{
    return soon_exits(code, samp_end_of(call), STEPS_TO_EXIT);
}

/* Whether the entry calls the routine, and not as it would call main. */
static bool is_called_by(const struct samp_routines *r, const struct samp_routine *entry,
                         uint64_t start)
{
    struct samp_instruction at;
    uint64_t link_addr = entry->start;

    for (unsigned i = 0; i < LONGEST_START && link_addr < entry->end; i++) {
        if (!samp_decode(r->code, link_addr, &at))
            at = (struct samp_instruction){.size = 1};
        if ((at.step == SAMP_CALLS || at.step == SAMP_JUMPS) && at.target == start)
            return at.step == SAMP_JUMPS || !has_result_for_exit(r->code, &at);
        link_addr =
            at.step == SAMP_JUMPS && at.target > link_addr && at.target < entry->end
                ? at.target
                : link_addr + at.size;
    }
    return false;
}

static bool is_start_up(const struct samp_routines *r, uint32_t index)
{
    uint32_t entry = samp_routine_at(r, r->code->exe->entry);

    return r->all.at[index].is_start ||
           (entry != SAMP_NONE &&
            is_called_by(r, &r->all.at[entry], r->all.at[index].start));
}

static enum samp_call_kind kind_of(const struct samp_instruction *at,
                                   struct samp_effect effect)
{
    if (at->step != SAMP_CALLS)
        return effect.kind == SAMP_INTERRUPTS ? SAMP_INTERRUPT_CALL : SAMP_NO_CALL;
    if (at->import)
        return SAMP_IMPORT_CALL;
    return at->is_indirect ? SAMP_POINTER_CALL : SAMP_DIRECT_CALL;
}

/* Code that no path was seen to reach can only be decoded backwards. */
static bool find_call(const struct samp_routines *r, uint32_t index, uint64_t end,
                      struct samp_instruction *at)
{
    const struct samp_instruction_rule *known = samp_rule_around(r, index, end - 1);

    if (known)
        return known->link_addr + known->size == end &&
               samp_decode(r->code, known->link_addr, at);
    for (unsigned size = 2; size <= LONGEST_CALL; size++)
        if (samp_decode(r->code, end - size, at) && at->size == size &&
            at->step == SAMP_CALLS)
            return true;
    return false;
}

struct samp_call_site samp_call_before(const struct samp_routines *r, uint32_t index,
                                       uint64_t link_addr)
{
    struct samp_instruction call;

    if (!find_call(r, index, link_addr, &call))
        return (struct samp_call_site){.kind = SAMP_NO_CALL};

    struct samp_effect effect = samp_effect_at(r->code, call.link_addr);
    enum samp_call_kind kind = kind_of(&call, effect);

    if (kind == SAMP_NO_CALL)
        return (struct samp_call_site){.kind = SAMP_NO_CALL};
    return (struct samp_call_site){.callee = samp_routine_at(r, call.target),
                                   .kind = (uint8_t)kind,
                                   .size = call.size,
                                   .pushed = (uint8_t)effect.pushed,
                                   .calls_main = kind == SAMP_DIRECT_CALL &&
                                                 has_result_for_exit(r->code, &call) &&
                                                 is_start_up(r, index)};
}
