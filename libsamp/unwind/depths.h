/* How many bytes lie between the stack pointer and the return address, at each
 * instruction of a function. */
#ifndef SAMP_UNWIND_DEPTHS_H
#define SAMP_UNWIND_DEPTHS_H

#include "code/flow.h"

#define SAMP_NO_DEPTH (-1)

/* What has to be known of other functions. Both may answer SAMP_NO_DEPTH. */
struct samp_surroundings {
    /* The bytes that a call's target pops, its return address included. */
    int32_t (*popped_by)(void *context, uint64_t target);
    /* The depth at one of the flow's exits. */
    int32_t (*depth_at)(void *context, uint64_t exit);
    void *context;
    bool is_entered; /* by calls, so the depth at its start is 0 */
};

/* Stores the depth before each instruction of a flow, or SAMP_NO_DEPTH. False when memory
 * runs out. */
bool samp_find_depths(const struct samp_code *code, const struct samp_flow *flow,
                      const struct samp_surroundings *around, int32_t *depths);

#endif
