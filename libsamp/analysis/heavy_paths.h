/* The heavy part of a call tree that is too large to be built in full. */
#ifndef SAMP_ANALYSIS_HEAVY_PATHS_H
#define SAMP_ANALYSIS_HEAVY_PATHS_H

#include "analysis/fold.h"

/* Zero one, and set the first two. */
struct samp_heavy_paths {
    const samp_profile *profile; /* which has stacks */
    bool is_inverted;            /* callers are the children */
    uint64_t *bounds;            /* by a path's hash; for free() */
};

/* Fills a zeroed fold, without `node_of`, which must be freed whatever happens. It has at
 * least the paths that weigh more than `light` and are at most `most_depth` long, with
 * their true totals. The weight below a node that it has no path for goes to a child
 * whose item is SAMP_NONE. `most_depth` must stay the same while `light` is not 0. */
samp_status samp_fold_heavy_paths(struct samp_heavy_paths *paths, uint64_t light,
                                  size_t most_depth, struct samp_fold *fold,
                                  samp_error *err);

#endif
