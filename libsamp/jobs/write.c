/* Writing a profile that the caller has read. */
#include "analysis/view.h"
#include "formats/format.h"
#include "jobs/job.h"

static samp_status require(const samp_profile *profile, const struct samp_format_row *to,
                           samp_error *err)
{
    char job[64];
    /* Calls are estimated from the order. */
    bool needs_order = to->needs & SAMP_NEED_ORDER ||
                       (to->needs & SAMP_NEED_CALLS && !profile->measured.calls.count);

    snprintf(job, sizeof job, "the %s format", to->format.name);
    SAMP_TRY(samp_profile_require(profile, to->needs, job, err));
    if (profile->shared.log.words.count)
        return samp_fail(err, SAMP_E_USAGE,
                         "%s needs the call tree, which this profile was read without; "
                         "use samp_profile_read()",
                         job);
    if (needs_order && profile->lacks & SAMP_NEED_ORDER)
        return samp_fail(err, SAMP_E_USAGE,
                         "%s needs the time order, which this profile was read without; "
                         "read it with \"keep-order\"",
                         job);
    return SAMP_OK;
}

static void spare_sources(samp_output *output, const samp_profile *profile)
{
    samp_output_spare(output, profile->source_id);
    for (size_t i = 0; i < profile->shared.images.count; i++) {
        const struct samp_symbols *symbols = &profile->shared.images.at[i].symbols;

        for (size_t k = 0; k < symbols->tables.count; k++)
            samp_spare_path(output, symbols->tables.at[k].path);
    }
}

static samp_status write_view(const samp_profile *profile,
                              const struct samp_format_row *to, samp_output *output,
                              const samp_options *options, samp_error *err)
{
    samp_profile *own;

    spare_sources(output, profile);
    SAMP_TRY(samp_output_status(output, err));
    SAMP_TRY(require(profile, to, err));
    SAMP_TRY(samp_view_for_job(profile, options, &profile, &own, err));
    samp_status status = samp_spare_foreign(output, to, profile, options, err);
    if (status == SAMP_OK)
        status = samp_export(profile, to, output, options, err);
    samp_profile_free(own);
    return status;
}

samp_status samp_profile_write(const samp_profile *profile, const char *format,
                               samp_output *output, const samp_options *options,
                               samp_error *err)
{
    const struct samp_format_row *to;
    struct samp_job job;

    SAMP_TRY(samp_format_named(format, &to, err));
    samp_job_start(&job, output, options);
    samp_status status = write_view(profile, to, output, &job.options, &job.failure);
    return samp_blame(samp_job_end(&job, status, err), profile->source, err);
}
