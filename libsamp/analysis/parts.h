/* A profile cut up by thread and time, so that any choice of the parts can be added up
 * later without the samples. */
#ifndef SAMP_ANALYSIS_PARTS_H
#define SAMP_ANALYSIS_PARTS_H

#include "analysis/frames.h"

typedef SAMP_ARRAY(uint64_t) samp_times;

/* The span of a part that has its thread's slow frames. Their samples are also in the
 * parts of their times. */
#define SAMP_SLOW_SPAN SAMP_NONE

struct samp_part {
    uint32_t thread;
    uint32_t span;  /* it runs from the edge of this index to the next */
    uint32_t count; /* of its leaf weights, which follow those of the part before */
};

struct samp_leaf_weight {
    uint64_t weight;
    uint32_t leaf;
};

/* Zero one, and set the first five fields. */
struct samp_parts {
    const uint32_t *leaf_of; /* by node: what it counts for; SAMP_NONE without weight */
    size_t leaf_count;
    const struct samp_game_frames *frames;
    samp_times edges;         /* rising, at least two; the outer two are open-ended */
    size_t most_leaf_weights; /* with more, the parts are left unfinished */
    SAMP_ARRAY(struct samp_part) list;
    SAMP_ARRAY(struct samp_leaf_weight) leaf_weights;
};

/* Replaces any earlier parts. Without a time order, each thread has one. */
samp_status samp_parts_make(const samp_profile *profile, struct samp_parts *parts,
                            samp_error *err);

static inline bool samp_parts_overflow(const struct samp_parts *parts)
{
    return parts->leaf_weights.count > parts->most_leaf_weights;
}

void samp_parts_free(struct samp_parts *parts);

#endif
