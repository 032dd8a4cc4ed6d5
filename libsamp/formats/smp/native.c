/* What is done to sample files block by block. */
#include "formats/format.h"
#include "formats/smp/graphs.h"
#include "formats/smp/scrubber.h"
#include "formats/smp/weights.h"
#include "smp/jobs.h"

static samp_status merge(samp_input *const *inputs, const uint64_t *ids, size_t count,
                         samp_find_program_fn *find_program, samp_output *output,
                         const samp_options *options, bool *is_done, samp_error *err)
{
    *is_done = true;
    return samp_smp_merge(inputs, ids, count, find_program, &samp_scrubbing_by_unwinding,
                          output, options, err);
}

const struct samp_native_jobs samp_smp_native_jobs = {
    .map_owner = SAMP_MAP_OF_SAMPLE_FILE,
    .copy = samp_copy_with_graphs,
    .merge = merge,
    .has_weights = samp_weights_exist,
    .check = samp_smp_check,
};
