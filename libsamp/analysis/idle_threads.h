/* Finding the threads that wait from start to end. Samplers take every thread at each
 * tick, so leaving such threads in would dilute all shares. */
#ifndef SAMP_ANALYSIS_IDLE_THREADS_H
#define SAMP_ANALYSIS_IDLE_THREADS_H

#include "base/options.h"
#include "profile/profile.h"

/* Sets `is_idle` in the threads of a profile that has been read, but not yet filtered. */
samp_status samp_find_idle_threads(samp_profile *profile, samp_error *err);

/* Replaces *profile by a view without their samples, unless there are none or the options
 * choose threads. *own is what the caller has to free, before and after, or NULL. */
samp_status samp_leave_out_idle_threads(const samp_profile **profile, samp_profile **own,
                                        const samp_options *options, samp_error *err);

/* "Thread 272 only waits ...", for a profile that has had some left out; else NULL. */
const char *samp_describe_idle_threads(const samp_profile *profile,
                                       struct samp_pool *strings);

#endif
