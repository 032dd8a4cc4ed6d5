/* A page that compares two inputs. */
#include "formats/html/data.h"
#include "jobs/job.h"

static samp_status write_page(struct samp_page page, const struct samp_format_row *html,
                              samp_error *err)
{
    SAMP_TRY(samp_spare_foreign(page.out, html, page.profile, page.options, err));
    return samp_html_write(&page, err);
}

static samp_status compare(samp_input *base_input, samp_input *input, samp_output *output,
                           const samp_options *options, samp_error *err)
{
    const struct samp_format_row *html;
    samp_profile *base;
    samp_profile *profile;

    SAMP_TRY(samp_format_named("html", &html, err));
    SAMP_TRY(samp_output_status(output, err));
    samp_warn_of_name(output, html, options);
    SAMP_TRY(samp_read_pair(base_input, SAMP_NEED_STACKS, input, html->needs, options,
                            &base, &profile, err));

    samp_status status = write_page(
        (struct samp_page){
            .profile = profile, .base = base, .options = options, .out = output},
        html, err);
    samp_profile_free(profile);
    samp_profile_free(base);
    return status;
}

samp_status samp_convert_diff(samp_input *base, samp_input *input, samp_output *output,
                              const samp_options *options, samp_error *err)
{
    const samp_options comparing = samp_options_for_comparison(options);
    struct samp_job job;

    samp_job_start(&job, output, &comparing);

    samp_status status = compare(base, input, output, &job.options, &job.failure);

    return samp_blame(samp_job_end(&job, status, err), samp_input_name(input), err);
}
