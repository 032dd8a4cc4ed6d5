/* Keeping part of a profile. */
#ifndef SAMP_ANALYSIS_VIEW_H
#define SAMP_ANALYSIS_VIEW_H

#include "analysis/frames.h"
#include "base/options.h"
#include "profile/profile.h"

/* The SAMP_NEED_ flags for the filters among the options. */
unsigned samp_filter_needs(const samp_options *options);

/* Applies the filters to a profile that nobody else has yet: one that has just been read,
 * or a copy. Those that it has been through already are left out. */
samp_status samp_filter(samp_profile *profile, const samp_options *options,
                        samp_error *err);

/* The parts of that which deal with time: "slower-than", and "from" and "to". */
samp_status samp_filter_frames(samp_profile *profile, const samp_options *options,
                               samp_error *err);
samp_status samp_filter_time(samp_profile *profile, const samp_options *options,
                             samp_error *err);

/* Keeps only the samples that lie in one of `frames`, of a profile that has an order. */
samp_status samp_filter_to_frames(samp_profile *profile,
                                  const struct samp_game_frames *frames, samp_error *err);

/* For a job on a profile that others may share: *view is the profile itself, or a view
 * for the job to free, which is then also in *own. */
samp_status samp_view_for_job(const samp_profile *profile, const samp_options *options,
                              const samp_profile **view, samp_profile **own,
                              samp_error *err);

#endif
