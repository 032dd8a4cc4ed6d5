/* How many bytes lie between the stack pointer and the return address, at each
 * instruction of a function. */
#ifndef SAMP_UNWIND_DEPTHS_H
#define SAMP_UNWIND_DEPTHS_H

#include "code/effect.h"
#include "code/flow.h"
#include "unwind/frame_rule.h"

/* What has to be known of other functions. Both may answer SAMP_NO_DEPTH. */
struct samp_surroundings {
    /* The bytes that a call's target pops, its return address included. */
    int32_t (*popped_by)(void *context, uint64_t target);
    /* The depth where one of the flow's exits leads. */
    int32_t (*depth_at)(void *context, uint64_t link_addr);
    void *context;
    bool is_called;     /* or looks so, and the depth at its start is 0 */
    bool may_be_called; /* through a pointer, which may as well serve a jump */
    int32_t word_size;  /* of the stack */
};

/* Sets the two depths in each instruction's rule. `effects` and `rules` have an element
 * for each of the flow's instructions. False when memory runs out. */
bool samp_find_depths(const struct samp_flow *flow, const struct samp_effect *effects,
                      const struct samp_surroundings *around,
                      struct samp_frame_rule *rules);

#endif
