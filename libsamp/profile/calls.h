/* Estimating kProfiler's figures from samples. An unbroken run of samples with a function
 * at the same place on the stack counts as one call; where a function is on the stack
 * several times, only the outermost counts. */
#ifndef SAMP_PROFILE_CALLS_H
#define SAMP_PROFILE_CALLS_H

#include "profile/profile.h"

struct samp_call_tracker;

/* The figures go to profile->measured.calls. */
samp_status samp_calls_start(samp_profile *profile, struct samp_call_tracker **out,
                             samp_error *err);

/* The next stack of its thread, in time order. */
samp_status samp_calls_add(struct samp_call_tracker *tracker, uint32_t node,
                           uint64_t weight, samp_error *err);

/* The same for a thread's next samples if they have no callers, only much quicker.
 * `first` is the node of the first. */
samp_status samp_calls_add_flat(struct samp_call_tracker *tracker, uint32_t first,
                                const uint32_t *locations, size_t count, samp_error *err);

/* Ends the calls that are still open. By now the profile's stacks must weigh as much as
 * was added here. */
samp_status samp_calls_finish(struct samp_call_tracker *tracker, samp_error *err);

void samp_calls_free(struct samp_call_tracker *tracker);

/* Makes sure that profile->measured.calls is filled in: from the order if there is one,
 * and else as if the stacks had come in the order in which they were first seen. */
samp_status samp_calls_estimate(samp_profile *profile, samp_error *err);

/* Adds figures for further calls. */
void samp_calls_combine(struct samp_call_figures *sum,
                        const struct samp_call_figures *more);

/* Adds measured figures to the function at `location`, and its self time to a stack of
 * that one frame. */
samp_status samp_calls_add_measured(samp_profile *profile, uint32_t location,
                                    const struct samp_call_figures *figures,
                                    samp_error *err);

/* Adds entries for functions without any, so far uncalled. False when memory runs out. */
bool samp_calls_cover(samp_profile *profile);

#endif
