/* Adding up weights by loop. */
#ifndef SAMP_ANALYSIS_LOOP_GROUPS_H
#define SAMP_ANALYSIS_LOOP_GROUPS_H

#include "analysis/groups.h"

/* A loop, or at depth 0 the function around its loops. */
struct samp_loop_info {
    uint32_t offset; /* of the header, from the function's start */
    uint32_t depth;
    uint32_t number; /* from 1, in the order of the function's headers */
    /* A hash of the loop's instructions outside inner loops, which does not depend on
     * their addresses. */
    uint64_t fingerprint;
    uint32_t line;
    const char *file; /* of the line; NULL without one */
};

typedef SAMP_ARRAY(struct samp_loop_info) samp_loop_infos;

/* As samp_groups_make(), with a samp_loop_info for each group, for free(). Every function
 * has a group; those that have code and a total have one for each loop too. Only a self
 * of at least `least_self` gets a function decoded. */
samp_status samp_loop_groups_make(const samp_profile *profile, uint64_t least_self,
                                  struct samp_groups *groups, samp_loop_infos *infos,
                                  samp_error *err);

/* Says why, if no function of the main program has code to find loops in. */
void samp_note_missing_loops(const samp_profile *profile, const samp_options *options);

#endif
