/* Why the figures of a comparison may not be those of the two programs. */
#ifndef SAMP_ANALYSIS_DOUBT_H
#define SAMP_ANALYSIS_DOUBT_H

#include "analysis/diff.h"

struct samp_doubt {
    const samp_profile *profile; /* the side at fault; NULL if there is no doubt */
    char cause[200];             /* a clause about that side: "it has no samples" */
    const char *remedy;
};

/* Does nothing if there is a doubt already. */
void samp_doubt_raise(struct samp_doubt *doubt, const samp_profile *profile,
                      const char *remedy, const char *format, ...) SAMP_PRINTF(4, 5);

#endif
