/* Where a function's return address is while one of its instructions is about to run.
 * DWARF calls this call frame information; Watcom writes none, so it is worked out from
 * the code. "BP" is BP or EBP, and all numbers are bytes. */
#ifndef SAMP_UNWIND_FRAME_RULE_H
#define SAMP_UNWIND_FRAME_RULE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    SAMP_NO_DEPTH = -1,
    SAMP_ANY_DEPTH = 1 << 28, /* more than any frame has */
    SAMP_NO_FRAME_POINTER = INT32_MIN,
    SAMP_BP_NOT_SAVED = 0, /* the register itself still has the caller's value */
    SAMP_BP_LOST = -1
};

struct samp_frame_rule {
    /* The depth is how far the return address lies above the stack pointer. Both are
     * SAMP_NO_DEPTH where the stack pointer is put to other uses. */
    int32_t least_depth, most_depth;
    int32_t above_bp; /* the same from BP, or SAMP_NO_FRAME_POINTER */
    /* How far the caller's BP lies below the return address, or one of SAMP_BP_. */
    int32_t saved_bp;
};

/* An initializer, for an instruction that the function's flow graph lacks. */
#define SAMP_UNKNOWN_FRAME                                                               \
    {                                                                                    \
        0, SAMP_ANY_DEPTH, SAMP_NO_FRAME_POINTER, SAMP_BP_LOST                           \
    }

/* The depth if it is known exactly, else SAMP_NO_DEPTH. */
static inline int32_t samp_exact_depth(const struct samp_frame_rule *rule)
{
    return rule->least_depth == rule->most_depth ? rule->least_depth : SAMP_NO_DEPTH;
}

#endif
