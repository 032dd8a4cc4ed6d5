/* Only sample files keep frames and waits. Without them a game that plays in real time
 * seems as fast at half the frames, and one that waits longer seems slower. So a
 * conversion notes how much it had of both, and a comparison checks that it does not
 * matter. */
#ifndef SAMP_ANALYSIS_LOST_DETAIL_H
#define SAMP_ANALYSIS_LOST_DETAIL_H

#include "analysis/doubt.h"

/* *view is a view whose runs have those notes, for the caller to free even after a
 * failure; or NULL if there is nothing to note. */
samp_status samp_note_lost_detail(const samp_profile *profile,
                                  const samp_options *options, samp_profile **view,
                                  samp_error *err);

/* Raises a doubt if the sides differ in frames or waits that one of them has lost. */
samp_status samp_check_lost_detail(const struct samp_diff *diff,
                                   const samp_options *options, struct samp_doubt *doubt,
                                   samp_error *err);

#endif
