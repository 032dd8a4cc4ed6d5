/* What each run of a merged recording weighs. */
#ifndef SAMP_PROFILE_RUNS_H
#define SAMP_PROFILE_RUNS_H

#include "base/run_list.h"

/* Weight that a stack got in one run. There may be several for the same two. */
struct samp_run_weight {
    uint64_t run; /* its index */
    uint32_t node, weight;
};

/* A zeroed one is empty. The first run needs no run weights, since it has what the others
 * leave of a stack's weight; so a single run costs nothing. */
struct samp_run_weights {
    SAMP_ARRAY(struct samp_run_weight) list;
    samp_indexes latest; /* by node: its latest run weight, plus one */
    bool are_too_many;   /* and the list is empty */
};

/* For samples of these nodes, that follow each other from `time` on. False when memory
 * runs out. */
bool samp_run_weights_add(struct samp_run_weights *run_weights, const samp_run_list *runs,
                          uint64_t time, const uint32_t *nodes, size_t count);

void samp_run_weights_free(struct samp_run_weights *run_weights);

#endif
