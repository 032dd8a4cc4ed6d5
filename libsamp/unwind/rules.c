/* A routine that ends in a jump has its depths fixed by the code that it jumps to, so
 * the rules of that code are made first. */
#include "unwind/rules.h"

#include "base/error.h"
#include "code/find_clues.h"
#include "unwind/depths.h"
#include "unwind/frame_pointer.h"

enum {
    DEEPEST_SHARING = 4 /* epilogues that jump to other epilogues */
};

const struct samp_instruction_rule *samp_rule_around(const struct samp_routines *r,
                                                     uint32_t index, uint64_t link_addr)
{
    const struct samp_routine *routine = &r->all.at[index];

    if (!routine->rule_count)
        return NULL;

    const struct samp_instruction_rule *rules = &r->rules.at[routine->first_rule];
    size_t rank = samp_rank(rules, routine->rule_count, sizeof *rules, link_addr);

    return rank && link_addr - rules[rank - 1].link_addr < rules[rank - 1].size
               ? &rules[rank - 1]
               : NULL;
}

struct samp_frame_rule samp_rule_at(const struct samp_routines *r, uint32_t index,
                                    uint64_t link_addr)
{
    const struct samp_instruction_rule *known = samp_rule_around(r, index, link_addr);

    return known && known->link_addr == link_addr
               ? known->rule
               : (struct samp_frame_rule)SAMP_UNKNOWN_FRAME;
}

static int32_t depth_at(void *context, uint64_t link_addr)
{
    const struct samp_routines *r = context;
    uint32_t index = samp_routine_at(r, link_addr);

    if (index == SAMP_NONE)
        return SAMP_NO_DEPTH;

    struct samp_frame_rule rule = samp_rule_at(r, index, link_addr);

    /* An epilogue that restores the stack pointer from the frame pointer works at any
     * depth, so a jump to it says nothing about the jumper's depth. */
    return rule.above_bp == SAMP_NO_FRAME_POINTER ? samp_exact_depth(&rule)
                                                  : SAMP_NO_DEPTH;
}

static int32_t popped_by(void *context, uint64_t target)
{
    const struct samp_routines *r = context;
    uint32_t index = samp_routine_at(r, target);

    return index == SAMP_NONE ? SAMP_NO_DEPTH : r->all.at[index].popped;
}

static bool work_out_rules(struct samp_routines *r, uint32_t index,
                           const struct samp_flow *flow, struct samp_frame_rule *rules)
{
    const struct samp_routine *routine = &r->all.at[index];
    bool is_entry = routine->start == routine->entry;
    bool is_jumped_to = routine->first_jump_to_start != SAMP_NONE;
    struct samp_surroundings around = {
        .popped_by = popped_by,
        .depth_at = depth_at,
        .context = r,
        .is_called =
            is_entry && (routine->is_called ||
                         (samp_has_prologue(r->code, routine->start) && !is_jumped_to)),
        .may_be_called = is_entry && (routine->pointer_target == index ||
                                      samp_has_prologue(r->code, routine->start)),
        .word_size = r->code->exe->is_flat ? 4 : 2};
    struct samp_effect *effects = samp_zeroed(flow->instructions.count, sizeof *effects);

    for (size_t i = 0; effects && i < flow->instructions.count; i++)
        effects[i] = samp_effect_at(r->code, flow->instructions.at[i].link_addr);

    bool ok = effects && samp_find_depths(flow, effects, &around, rules) &&
              samp_follow_frame_pointer(flow, effects, rules);

    free(effects);
    return ok;
}

static bool keep_rules(struct samp_routines *r, uint32_t index,
                       const struct samp_flow *flow)
{
    struct samp_routine *routine = &r->all.at[index];
    size_t count = flow->instructions.count;
    struct samp_frame_rule *rules = samp_zeroed(count, sizeof *rules);
    bool ok = rules && SAMP_RESERVE(&r->rules, r->rules.count + count) &&
              work_out_rules(r, index, flow, rules);

    routine->first_rule = (uint32_t)r->rules.count;
    routine->rule_count = ok ? (uint32_t)count : 0;
    for (size_t i = 0; i < routine->rule_count; i++)
        r->rules.at[r->rules.count++] = (struct samp_instruction_rule){
            flow->instructions.at[i].link_addr, rules[i], flow->instructions.at[i].size};
    free(rules);
    return ok;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_SHARING
static samp_status make_rules(struct samp_routines *r, uint32_t index, unsigned level,
                              samp_error *err)
{
    struct samp_routine *routine = &r->all.at[index];
    struct samp_flow flow = {0};
    bool is_draft = false;

    routine->rules_state = SAMP_RULES_IN_MAKING;
    for (uint32_t i = 0; i < routine->jump_count; i++) {
        uint32_t target = r->jumps.at[routine->first_jump + i].routine;

        if (r->all.at[target].rules_state == SAMP_RULES_UNMADE && level < DEEPEST_SHARING)
            SAMP_TRY(make_rules(r, target, level + 1, err));
        is_draft |= level > 0 && r->all.at[target].rules_state != SAMP_RULES_MADE;
    }

    samp_status status = samp_routine_flow(r, index, &flow, err);

    if (status == SAMP_OK)
        status = samp_allocated(keep_rules(r, index, &flow), err);
    routine->rules_state = is_draft ? SAMP_RULES_DRAFTED : SAMP_RULES_MADE;
    samp_flow_free(&flow);
    return status;
}

samp_status samp_make_rules(struct samp_routines *r, uint32_t index, samp_error *err)
{
    return r->all.at[index].rules_state == SAMP_RULES_MADE ? SAMP_OK
                                                           : make_rules(r, index, 0, err);
}
