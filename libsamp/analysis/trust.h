/* Whether the two sides of a comparison are what they seem. */
#ifndef SAMP_ANALYSIS_TRUST_H
#define SAMP_ANALYSIS_TRUST_H

#include "analysis/doubt.h"

/* Finds the gravest doubt, if there is any. */
samp_status samp_doubt_find(const struct samp_diff *diff, const samp_options *options,
                            struct samp_doubt *doubt, samp_error *err);

#endif
