/* Whether the runs of a comparison all did their work. */
#ifndef SAMP_ANALYSIS_FAILED_RUNS_H
#define SAMP_ANALYSIS_FAILED_RUNS_H

#include "analysis/doubt.h"

/* Raises a doubt about the first run that was not recorded whole, or seems to have
 * failed. */
samp_status samp_find_failed_run(const struct samp_diff *diff,
                                 const samp_options *options, struct samp_doubt *doubt,
                                 samp_error *err);

#endif
