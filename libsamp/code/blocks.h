/* The second half of making a flow graph: from its instructions to blocks and edges. */
#ifndef SAMP_CODE_BLOCKS_H
#define SAMP_CODE_BLOCKS_H

#include "code/flow.h"

struct samp_jump {
    uint64_t from, to;
    uint32_t index; /* of `from` in the order of finding, or SAMP_NONE */
};

typedef SAMP_ARRAY(struct samp_jump) samp_jumps;

/* For a flow with sorted instructions, and the jumps among them, which get sorted. False
 * when memory runs out. */
bool samp_flow_cut(struct samp_flow *flow, samp_jumps *jumps, uint64_t entry);

#endif
