/* Jobs that go from sample files to a sample file or a verdict, block by block. */
#ifndef SAMP_SMP_JOBS_H
#define SAMP_SMP_JOBS_H

#include "smp/builds.h"
#include "smp/scrubbing.h"

#include <samp/smp.h>

/* As samp_check(). */
samp_status samp_smp_check(samp_input *input, const samp_options *options,
                           uint64_t *faults, samp_error *err);

/* Takes over the writing of a file whose first samples have candidates. The output then
 * allows patches. */
struct samp_candidate_editor {
    samp_status (*start)(void *context, samp_input *input, const samp_options *options,
                         samp_error *err);
    /* For each block, just as the reader has given it. */
    samp_status (*put)(void *context, samp_reader *reader, samp_writer *writer,
                       const samp_block *block, samp_error *err);
    void *context;
};

/* Copies every byte, unless the options ask for another byte order or version, or for
 * salvaging, which does without the editor; or unless there is something to scrub. */
samp_status samp_smp_copy(samp_input *input, samp_output *output,
                          const struct samp_candidate_editor *editor,
                          const struct samp_scrubbing *scrubbing,
                          const samp_options *options, samp_error *err);

/* The inputs must allow being read more than once. Each has an id, for
 * samp_runs_identify(). */
samp_status samp_smp_merge(samp_input *const *inputs, const uint64_t *ids, size_t count,
                           samp_find_program_fn *find_program,
                           const struct samp_scrubbing *scrubbing, samp_output *output,
                           const samp_options *options, samp_error *err);

#endif
