/* How far a profile's call stacks can be trusted: the share that start at [cut], the main
 * cause of that, and what to do about it. */
#ifndef SAMP_ANALYSIS_CUT_STACKS_H
#define SAMP_ANALYSIS_CUT_STACKS_H

#include "profile/profile.h"

struct samp_cut_stacks {
    uint64_t weight;
    /* One sentence, such as "all are whole". Empty without stacks, and for a source that
     * does not say which of its stacks are cut. */
    char text[320];
};

samp_status samp_cut_stacks_find(const samp_profile *profile,
                                 struct samp_cut_stacks *cuts, samp_error *err);

/* For a report that shows totals, which are too low for the callers that are cut off. */
samp_status samp_warn_of_cut_stacks(const samp_profile *profile,
                                    const samp_options *options, samp_error *err);

#endif
