/* Keeping a merge from adding to its output what that holds already, as the second
 * "smpmerge *.smp -o all.smp" would. Each run carries an id of the file that it came
 * from.
 */
#ifndef SAMP_JOBS_HELD_RUNS_H
#define SAMP_JOBS_HELD_RUNS_H

#include "formats/format.h"

struct samp_merge_inputs {
    samp_input *const *at;
    uint64_t *ids; /* for samp_runs_identify() */
    size_t count;
};

/* Whether the output will take the place of this input. */
bool samp_is_replaced(const samp_input *input, const samp_output *output);

/* Fills in the ids. An emulator repeats a run to the last bit, so an id stands for a
 * file's contents and its path together. It is 0 for what has no path, and for the input
 * that is to be replaced. */
samp_status samp_identify_inputs(struct samp_merge_inputs inputs,
                                 const samp_output *output, const samp_options *options,
                                 samp_error *err);

/* SAMP_E_CONFLICT if the output replaces an input that has a run of another one. */
samp_status samp_refuse_held_runs(struct samp_merge_inputs inputs,
                                  const samp_output *output, const samp_options *options,
                                  samp_error *err);

#endif
