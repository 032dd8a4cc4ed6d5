/* Adding up profiles of any origin, one at a time and weighted by time. */
#ifndef SAMP_ANALYSIS_SUM_H
#define SAMP_ANALYSIS_SUM_H

#include "profile/profile.h"
#include "smp/builds.h"

/* Zero one, and set the first three fields and `builds.find_program`. */
struct samp_sum {
    samp_profile *profile; /* starts empty */
    const samp_options *options;
    /* Functions are matched by their link addresses, and keep them. Otherwise they are
     * matched by image, module and name; so too if the first profile has no link
     * addresses. */
    bool by_links;

    /* A later profile has no links, or those of another build. The sum is then useless,
     * and has to be made anew without `by_links`. */
    bool links_misfit;
    size_t count;
    struct samp_builds builds;
    struct samp_hash only_function; /* by name, for the profiles added before */
    size_t indexed_functions;
    double first_rate, finest_rate; /* in nanoseconds */
    bool all_samples, rates_differ;
    bool any_lacks_self; /* such a part cannot be added to weights of stacks */
};

/* `input` is where the profile came from, and must outlive the sum. The profile is used
 * up. */
samp_status samp_sum_add(struct samp_sum *sum, samp_profile *profile, samp_input *input,
                         samp_error *err);

samp_status samp_sum_finish(struct samp_sum *sum, samp_error *err);

/* Leaves the profile to the caller. */
void samp_sum_free(struct samp_sum *sum);

#endif
