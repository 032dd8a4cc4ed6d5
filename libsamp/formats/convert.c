/* Choosing the way from an input to a result: block by block where nothing has to be
 * understood, and through the profile otherwise. */
#include "base/system.h"
#include "formats/format.h"
#include "formats/own_map.h"
#include "kprf/set.h"
#include "smp/jobs.h"

static samp_status through_profile(samp_input *input, const struct samp_format_row *to,
                                   samp_output *output, const samp_options *options,
                                   samp_error *err)
{
    samp_profile *profile;

    SAMP_TRY(samp_import_filtered(input, to->wants, options, &profile, err));
    samp_status status = samp_export(profile, to, output, options, err);
    samp_profile_free(profile);
    return status;
}

static samp_status convert(samp_input *input, const struct samp_format_row *to,
                           samp_output *output, const samp_options *options,
                           samp_error *err)
{
    const char *source = samp_input_path(input);
    const char *target = samp_output_path(output);
    const struct samp_format_row *from;

    if (source && target && samp_sys_same_file(source, target))
        return samp_fail(err, SAMP_E_CONFLICT,
                         "the output would replace the input; choose another name");
    SAMP_TRY(samp_format_of(input, options, &from, err));
    if (samp_options_filter(options))
        return through_profile(input, to, output, options, err);
    if (from == to && samp_format_is(to, "smp")) {
        SAMP_TRY(samp_smp_copy(input, output, options, err));
        return samp_copy_own_map(input, output, options, err);
    }
    if (from == to && samp_format_is(to, "kprf"))
        return samp_kprf_merge(&input, 1, output, options, err);
    return through_profile(input, to, output, options, err);
}

samp_status samp_convert(samp_input *input, const char *format, samp_output *output,
                         const samp_options *options, samp_error *err)
{
    const struct samp_format_row *to;

    options = samp_options_or_default(options);
    SAMP_TRY(samp_format_named(format, &to, err));
    samp_note_idle_options(to, options);
    samp_output_watch(output, options);
    samp_status status = convert(input, to, output, options, err);
    samp_input_rest(input);
    return samp_blame(status, samp_input_name(input), err);
}
