/* What is done to data sets record by record. */
#include "formats/format.h"
#include "kprf/set.h"

static samp_status copy(samp_input *input, samp_output *output,
                        const samp_options *options, samp_error *err)
{
    return samp_kprf_merge(&input, &(uint64_t){0}, 1, output, options, &(bool){true},
                           err);
}

static samp_status merge(samp_input *const *inputs, const uint64_t *ids, size_t count,
                         samp_find_program_fn *find_program, samp_output *output,
                         const samp_options *options, bool *is_done, samp_error *err)
{
    (void)find_program;
    return samp_kprf_merge(inputs, ids, count, output, options, is_done, err);
}

const struct samp_native_jobs samp_kprf_native_jobs = {
    .map_owner = SAMP_MAP_OF_DATA_SET,
    .copy = copy,
    .merge = merge,
};
