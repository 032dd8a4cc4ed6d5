/* Merging sample files: the order of the steps, and the choice of a timer rate. */
#include "smp/merge/merge.h"

#include "base/limits.h"
#include "smp/jobs.h"

#include <inttypes.h>

static samp_status choose_rate(struct samp_merge *m, samp_error *err)
{
    const struct samp_merge_input *finest = &m->inputs[0];
    const struct samp_merge_input *coarsest = &m->inputs[0];

    for (size_t i = 1; i < m->input_count; i++) {
        finest = m->inputs[i].rate < finest->rate ? &m->inputs[i] : finest;
        coarsest = m->inputs[i].rate > coarsest->rate ? &m->inputs[i] : coarsest;
    }
    m->stretcher.rate = m->rate = finest->rate;
    if (finest->rate == coarsest->rate)
        return SAMP_OK;
    if (m->options->strict || !m->rate)
        return samp_fail(err, SAMP_E_CONFLICT,
                         "the timer rates differ: %" PRIu32 " us in %s, %" PRIu32
                         " us in %s%s",
                         finest->rate, samp_input_name(finest->input), coarsest->rate,
                         samp_input_name(coarsest->input),
                         m->rate ? "; without --strict, runs are weighted by time" : "");
    samp_note(m->options, NULL,
              "the timer rates differ, from %" PRIu32 " to %" PRIu32 " us; the runs are "
              "weighted by time, at the finest rate, by repeating samples",
              finest->rate, coarsest->rate);
    return SAMP_OK;
}

/* Refuses now what the writer would only find out gigabytes later. */
static samp_status check_size(const struct samp_merge *m, samp_error *err)
{
    double ticks = 0;
    double samples = 0;
    double repeats = 0;

    for (size_t i = 0; i < m->input_count; i++) {
        const struct samp_merge_input *in = &m->inputs[i];
        double stretch = m->rate ? (double)in->rate / m->rate : 1;

        ticks += (double)in->periods * stretch;
        samples += (double)in->samples * stretch;
        repeats += (double)in->samples * (stretch - 1);
    }
    if (ticks > UINT32_MAX || samples * SAMP_ADDRESS_SIZE > UINT32_MAX)
        return samp_fail(err, SAMP_E_LIMIT,
                         "the result would overflow the format's 32-bit %s counter; "
                         "merge fewer runs, or use --to-pprof",
                         ticks > UINT32_MAX ? "tick" : "byte");
    if (repeats > SAMP_MAX_SYNTHESISED)
        return samp_fail(
            err, SAMP_E_LIMIT,
            "evening out the timer rates would add more samples than the limit "
            "of %u; use --to-pprof",
            SAMP_MAX_SYNTHESISED);
    return SAMP_OK;
}

static samp_status run_steps(struct samp_merge *m, samp_output *output, samp_error *err)
{
    SAMP_TRY(samp_merge_survey(m, err));
    SAMP_TRY(choose_rate(m, err));
    SAMP_TRY(check_size(m, err));
    SAMP_TRY(samp_merge_place(m, err));
    return samp_merge_write(m, output, err);
}

samp_status samp_smp_merge(samp_input *const *inputs, const uint64_t *ids, size_t count,
                           samp_find_program_fn *find_program,
                           const struct samp_scrubbing *scrubbing, samp_output *output,
                           const samp_options *options, samp_error *err)
{
    struct samp_merge m = {.options = options, .quiet = *options, .input_count = count};

    m.quiet.on_note = NULL;
    m.scrubbing = scrubbing;
    m.builds.find_program = find_program;
    if (!(m.inputs = samp_zeroed(count, sizeof *m.inputs)))
        return samp_no_memory(err);
    for (size_t i = 0; i < count; i++)
        m.inputs[i] = (struct samp_merge_input){.input = inputs[i], .id = ids[i]};
    samp_status status = run_steps(&m, output, err);
    for (size_t i = 0; i < count; i++) {
        free(m.inputs[i].images.at);
        free(m.inputs[i].runs.at);
    }
    for (size_t i = 0; i < m.images.count; i++)
        free(m.images.at[i].sections.at);
    free(m.inputs);
    free(m.images.at);
    samp_stretcher_free(&m.stretcher);
    samp_builds_free(&m.builds);
    samp_hash_free(&m.sections);
    samp_pool_free(&m.paths);
    return status;
}
