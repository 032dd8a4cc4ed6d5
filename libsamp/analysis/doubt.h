/* Why the figures of a comparison may not be those of the two programs. */
#ifndef SAMP_ANALYSIS_DOUBT_H
#define SAMP_ANALYSIS_DOUBT_H

#include "analysis/diff.h"

struct samp_doubt {
    const samp_profile *profile; /* the side at fault; NULL if there is no doubt */
    char cause[200];             /* a clause about that side: "it has no samples" */
    const char *remedy;
};

/* Finds the gravest doubt, if there is any. */
samp_status samp_doubt_find(const struct samp_diff *diff, const samp_options *options,
                            struct samp_doubt *doubt, samp_error *err);

#endif
