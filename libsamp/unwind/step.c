/* The frame rule says in which slot the return address lies. The word there proves the
 * caller if it follows a call that can lead to the frame's function. */
#include "unwind/step.h"

#include "unwind/return16.h"

enum {
    /* DOS pushes these below the address of the INT that called it. */
    BYTES_SAVED_BY_DOS = 18
};

/* A library whose code is not at hand may call whatever it has a pointer to. */
static bool is_callback(const struct samp_stack_frame *callee,
                        const struct samp_stack_frame *caller,
                        struct samp_call_path *path)
{
    path->after_pointer.count = path->after_call.count = 0;
    return !caller->info.image && !samp_is_foreign(callee) &&
           callee->info.image->code->exe.has_libraries &&
           samp_pointer_leads_to(callee, path);
}

static bool read_return_32(struct samp_unwind_context *c,
                           const struct samp_stack_frame *callee, uint32_t slot,
                           bool is_slot_known, struct samp_unwind_step *step)
{
    const samp_candidate *candidate = samp_stack_candidate(&c->stack, slot);
    struct samp_stack_frame *caller = &step->caller;

    if (!candidate || samp_is_saved_frame_pointer(c->stack.scan, candidate))
        return false;
    if (!samp_make_stack_frame(c, candidate->address, SAMP_AS_RETURN, slot, caller))
        return is_callback(callee, caller, &step->path);
    if (caller->info.call.kind == SAMP_INTERRUPT_CALL && !samp_is_foreign(callee)) {
        step->path.after_pointer.count = step->path.after_call.count = 0;
        return samp_routine_of(&callee->info)->is_handler;
    }
    return samp_call_leads_to(&caller->info, callee, is_slot_known, &step->path);
}

bool samp_read_caller(struct samp_unwind_context *c, const struct samp_stack_frame *frame,
                      uint32_t slot, bool is_slot_known, struct samp_unwind_step *step)
{
    c->allowance--;
    if (c->stack.scan->words ? !samp_read_return_16(c, frame, slot, is_slot_known,
                                                    &step->caller, &step->path)
                             : !read_return_32(c, frame, slot, is_slot_known, step))
        return false;
    step->kind = SAMP_STEP_TO_CALLER;
    step->caller.bp = samp_callers_bp(&c->stack, &frame->info.rule, frame->bp, slot);
    return true;
}

/* The height `depth` bytes above another; 0 if that is past the top. */
static uint32_t above(uint32_t height, int64_t depth)
{
    return depth < height ? (uint32_t)(height - depth) : 0;
}

/* During a call to DOS or the BIOS, smprec takes the stack and BP as they were at the
 * INT, or as DOS saved them. */
static bool read_system_call(struct samp_unwind_context *c,
                             const struct samp_stack_frame *frame, uint32_t depth,
                             struct samp_unwind_step *step)
{
    if (!samp_read_caller(c, frame, above(frame->height, depth), true, step) ||
        step->caller.info.call.kind != SAMP_INTERRUPT_CALL)
        return false;
    step->caller.bp = frame->bp;
    return true;
}

static void step_out_of_foreign(struct samp_unwind_context *c,
                                const struct samp_stack_frame *frame,
                                struct samp_unwind_step *step)
{
    bool is_sample = !frame->slot;

    if (is_sample && c->stack.scan->flags & SAMP_SCAN_CALLED_OUT &&
        (read_system_call(c, frame, 0, step) ||
         (c->stack.scan->words && read_system_call(c, frame, BYTES_SAVED_BY_DOS, step))))
        return;
    step->kind = SAMP_STEP_NEEDS_SEARCH;
    step->slots = (struct samp_slots){above(frame->height, is_sample ? 0 : c->stack.word),
                                      c->stack.word};
}

/* Where the frame pointer says that the return address is, or 0. */
static uint32_t slot_by_frame_pointer(const struct samp_stack_frame *frame)
{
    int32_t above_bp = frame->info.rule.above_bp;

    return frame->bp && above_bp != SAMP_NO_FRAME_POINTER ? above(frame->bp, above_bp)
                                                          : 0;
}

/* For a frame whose depth is not fixed. */
static void step_by_frame_pointer(struct samp_unwind_context *c,
                                  const struct samp_stack_frame *frame,
                                  struct samp_unwind_step *step)
{
    const struct samp_frame_rule *rule = &frame->info.rule;
    struct samp_slots slots = {
        above(frame->height, SAMP_MAX(rule->least_depth, 0)),
        SAMP_MAX(above(frame->height, rule->most_depth), c->stack.word)};

    uint32_t slot = slot_by_frame_pointer(frame);

    if (slot && slot <= slots.innermost && samp_read_caller(c, frame, slot, true, step))
        return;
    step->kind = SAMP_STEP_NEEDS_SEARCH;
    step->slots = slots;
    if (rule->least_depth == SAMP_NO_DEPTH)
        samp_end_step(step, SAMP_CUT_STACK_MISUSED);
}

/* Whether the routine was entered by this jump, with its frame at `slot` and beyond. */
static bool read_jumper(struct samp_unwind_context *c,
                        const struct samp_stack_frame *frame, uint32_t slot,
                        uint64_t jump, struct samp_stack_frame *jumper)
{
    struct samp_unwind_step further;

    c->allowance--;
    if (jump >> 32 != frame->info.link_addr >> 32 ||
        !samp_make_stack_frame(c, samp_address_near(frame, jump), SAMP_AS_RUNNING, slot,
                               jumper))
        return false;

    int32_t depth = samp_exact_depth(&jumper->info.rule);

    jumper->bp = samp_callers_bp(&c->stack, &frame->info.rule, frame->bp, slot);
    return depth > 0 && samp_read_caller(c, jumper, above(slot, depth), true, &further);
}

/* Watcom jumps to a function that never returns, such as longjmp or exit, and leaves the
 * jumper's frame where the return address would be. */
static bool step_to_jumper(struct samp_unwind_context *c,
                           const struct samp_stack_frame *frame, uint32_t slot,
                           struct samp_unwind_step *step)
{
    const struct samp_routines *routines = &frame->info.image->routines;
    struct samp_stack_frame jumper;
    unsigned count = 0;

    for (uint32_t i = samp_routine_of(&frame->info)->first_jump_to_start;
         i != SAMP_NONE && c->allowance > SAMP_ALLOWANCE_KEPT;
         i = routines->jumps.at[i].next_to_start)
        if (read_jumper(c, frame, slot, routines->jumps.at[i].from, &jumper) &&
            count++ == 0)
            step->caller = jumper;
    step->kind = SAMP_STEP_TO_CALLER;
    step->path.after_pointer.count = step->path.after_call.count = 0;
    return count == 1 && c->allowance > SAMP_ALLOWANCE_KEPT;
}

static void step_by_depth(struct samp_unwind_context *c,
                          const struct samp_stack_frame *frame, int32_t depth,
                          struct samp_unwind_step *step)
{
    uint32_t slot = above(frame->height, depth);
    uint32_t by_bp = slot_by_frame_pointer(frame);

    /* The slots by depth and by frame pointer differ where a function with another frame
     * size has jumped to this code. The frame pointer is then right, so it is tried
     * first. */
    if (by_bp && by_bp != slot && by_bp <= frame->height &&
        samp_read_caller(c, frame, by_bp, true, step))
        return;
    if (samp_read_caller(c, frame, slot, true, step))
        return;
    if (samp_stack_is_beyond_scan(&c->stack, slot))
        samp_end_step(step, SAMP_CUT_BY_SCAN);
    else if (!step_to_jumper(c, frame, slot, step))
        samp_end_step(step, SAMP_CUT_NO_CALLER);
}

void samp_step_out(struct samp_unwind_context *c, const struct samp_stack_frame *frame,
                   struct samp_unwind_step *step)
{
    int32_t depth = samp_exact_depth(&frame->info.rule);

    if (frame->info.zone == SAMP_IN_SMPREC)
        samp_end_step(step, SAMP_WHOLE_STACK);
    else if (c->stack.scan->flags & SAMP_SCAN_NO_STACK)
        samp_end_step(step, SAMP_CUT_NO_STACK);
    else if (samp_is_foreign(frame))
        step_out_of_foreign(c, frame, step);
    else if (depth == SAMP_NO_DEPTH)
        step_by_frame_pointer(c, frame, step);
    else
        step_by_depth(c, frame, depth, step);

    /* An interrupt handler has no caller. It is a root even where the stack does not
     * show what it has interrupted. */
    if (step->kind != SAMP_STEP_TO_CALLER && !samp_is_foreign(frame) &&
        samp_routine_of(&frame->info)->is_handler)
        samp_end_step(step, SAMP_WHOLE_STACK);
}
