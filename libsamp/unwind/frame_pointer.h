/* Following BP or EBP through a function: whether it is the frame pointer, and where the
 * caller's value is. */
#ifndef SAMP_UNWIND_FRAME_POINTER_H
#define SAMP_UNWIND_FRAME_POINTER_H

#include "code/effect.h"
#include "code/flow.h"
#include "unwind/frame_rule.h"

/* Completes the rules that samp_find_depths() has begun. False when memory runs out. */
bool samp_follow_frame_pointer(const struct samp_flow *flow,
                               const struct samp_effect *effects,
                               struct samp_frame_rule *rules);

#endif
