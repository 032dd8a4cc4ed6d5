/* From a frame to its caller, where the code and the frame pointer tell the way. */
#ifndef SAMP_UNWIND_STEP_H
#define SAMP_UNWIND_STEP_H

#include "unwind/calls.h"
#include "unwind/stack_end.h"

enum samp_step_kind {
    SAMP_STEP_TO_CALLER,
    SAMP_STEP_ENDS,
    SAMP_STEP_NEEDS_SEARCH
};

/* Heights on the stack, from `innermost` down to `outermost`. */
struct samp_slots {
    uint32_t innermost, outermost;
};

/* Only the fields for its kind are set. */
struct samp_unwind_step {
    enum samp_step_kind kind;
    struct samp_stack_frame caller;
    struct samp_call_path path;
    enum samp_stack_end end;
    struct samp_slots slots; /* where the return address may be */
};

static inline void samp_end_step(struct samp_unwind_step *step, enum samp_stack_end end)
{
    step->kind = SAMP_STEP_ENDS;
    step->end = end;
}

/* Where the caller's BP points, for a frame that has `bp` and its return address at
 * `slot`. */
static inline uint32_t samp_callers_bp(struct samp_scanned_stack *stack,
                                       const struct samp_frame_rule *rule, uint32_t bp,
                                       uint32_t slot)
{
    if (rule->saved_bp == SAMP_BP_NOT_SAVED)
        return bp;
    return rule->saved_bp == SAMP_BP_LOST || !stack->scan->has_frame_pointers
               ? 0
               : samp_stack_frame_pointer(stack, slot + (uint32_t)rule->saved_bp);
}

/* Takes no notice of whether the frame is a root. `step` must not hold `frame`. */
void samp_step_out(struct samp_unwind_context *context,
                   const struct samp_stack_frame *frame, struct samp_unwind_step *step);

/* Whether `slot` holds the address of a call that can have led to `frame`. If so, the
 * step goes to that caller. */
bool samp_read_caller(struct samp_unwind_context *context,
                      const struct samp_stack_frame *frame, uint32_t slot,
                      bool is_slot_known, struct samp_unwind_step *step);

#endif
