/* Choosing the way from inputs to a result: block by block where nothing has to be
 * understood, and through the profile otherwise. */
#include "base/system.h"
#include "formats/format.h"
#include "formats/own_map.h"
#include "kprf/set.h"
#include "profile/filter.h"
#include "profile/sum.h"
#include "smp/jobs.h"
#include "symbols/search.h"

static bool is(const struct samp_format_row *row, const char *name)
{
    return strcmp(row->format.name, name) == 0;
}

static samp_status import_filtered(samp_input *input, unsigned wants,
                                   const samp_options *options, samp_profile **out,
                                   samp_error *err)
{
    /* Calls cannot be estimated while reading if samples are to be dropped afterwards. */
    if (options->from || options->to ||
        (wants & SAMP_WANT_CALLS && samp_options_filter(options)))
        wants = SAMP_WANT_ORDER;
    SAMP_TRY(samp_import(input, wants, options, out, err));
    samp_status status = samp_filter(*out, options, err);
    if (status != SAMP_OK) {
        samp_profile_free(*out);
        *out = NULL;
    }
    return status;
}

samp_status samp_profile_read(samp_input *input, const samp_options *options,
                              samp_profile **out, samp_error *err)
{
    options = samp_options_or_default(options);
    unsigned wants =
        options->totals_only && !samp_options_filter(options) ? SAMP_WANT_ONLY_TOTALS : 0;
    return import_filtered(input, options->keep_order ? SAMP_WANT_ORDER : wants, options,
                           out, err);
}

samp_status samp_check(samp_input *input, const samp_options *options, uint64_t *faults,
                       samp_error *err)
{
    const struct samp_format_row *row;
    samp_profile *profile;

    options = samp_options_or_default(options);
    *faults = 0;
    SAMP_TRY(samp_format_of(input, options, &row, err));
    if (is(row, "smp"))
        return samp_smp_check(input, options, faults, err);
    /* The other readers check all there is to check, but stop at the first fault. */
    samp_options bare = *options;
    bare.no_symbols = true;
    bare.on_note = NULL;
    SAMP_TRY(samp_import(input, 0, &bare, &profile, err));
    samp_profile_free(profile);
    return SAMP_OK;
}

static samp_status through_profile(samp_input *input, const struct samp_format_row *to,
                                   samp_output *output, const samp_options *options,
                                   samp_error *err)
{
    samp_profile *profile;

    SAMP_TRY(import_filtered(input, to->wants, options, &profile, err));
    samp_status status = samp_export(profile, to, output, options, err);
    samp_profile_free(profile);
    return status;
}

/* Sets *found if the sample file's names are in a map of ours. With `copy`, that map is
 * copied to go with it. */
static samp_status find_own_map(const samp_input *input, const samp_options *options,
                                samp_output *copy, bool *found, samp_error *err)
{
    struct samp_pool strings = {0};
    struct samp_search search = {
        .options = options, .strings = &strings, .input_path = samp_input_path(input)};
    const char *path;
    samp_status status = samp_search_own_map(&search, &path, err);

    *found = path != NULL;
    if (status == SAMP_OK && path && copy)
        status = samp_copy_own_map(path, copy, options, err);
    samp_search_free(&search);
    samp_pool_free(&strings);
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
    if (from == to && is(to, "smp")) {
        SAMP_TRY(samp_smp_copy(input, output, options, err));
        return find_own_map(input, options, output, &(bool){false}, err);
    }
    if (from == to && is(to, "kprf"))
        return samp_kprf_merge(&input, 1, output, options, err);
    return through_profile(input, to, output, options, err);
}

samp_status samp_convert(samp_input *input, const char *format, samp_output *output,
                         const samp_options *options, samp_error *err)
{
    const struct samp_format_row *to;

    options = samp_options_or_default(options);
    SAMP_TRY(samp_format_named(format, &to, err));
    samp_output_watch(output, options);
    samp_status status = convert(input, to, output, options, err);
    samp_input_rest(input);
    return samp_blame(status, samp_input_name(input), err);
}

/* What the inputs have in common. */
struct survey {
    const struct samp_format_row *format; /* NULL if they differ */
    bool have_links; /* all get their names from the program's own symbol files */
};

static samp_status survey_inputs(samp_input *const *inputs, size_t count,
                                 const samp_options *options, struct survey *survey,
                                 samp_error *err)
{
    *survey = (struct survey){NULL, true};
    for (size_t i = 0; i < count; i++) {
        const struct samp_format_row *row;
        bool was_converted = false;

        SAMP_TRY(samp_format_of(inputs[i], options, &row, err));
        SAMP_TRY(samp_input_keep(inputs[i], err));
        samp_input_rest(inputs[i]);
        if (is(row, "smp"))
            SAMP_TRY(find_own_map(inputs[i], options, NULL, &was_converted, err));
        survey->format = i == 0 || survey->format == row ? row : NULL;
        survey->have_links &= (is(row, "smp") || is(row, "kprf")) && !was_converted;
    }
    return SAMP_OK;
}

static samp_status add_up(struct samp_sum *sum, samp_input *const *inputs, size_t count,
                          unsigned wants, samp_error *err)
{
    for (size_t i = 0; i < count; i++) {
        samp_profile *profile;

        /* Calls are estimated from the order of the sum. */
        SAMP_TRY(import_filtered(inputs[i], wants ? SAMP_WANT_ORDER : 0, sum->options,
                                 &profile, err));
        samp_status status = samp_sum_add(sum, profile, samp_input_name(inputs[i]), err);
        samp_profile_free(profile);
        SAMP_TRY(status);
    }
    return samp_sum_finish(sum, err);
}

/* In different builds, one place is not one function. If such turn up while functions are
 * matched by their links, this clears *by_links and writes nothing. */
static samp_status merge_profiles(samp_input *const *inputs, size_t count,
                                  const struct samp_format_row *to, samp_output *output,
                                  const samp_options *options, bool *by_links,
                                  samp_error *err)
{
    samp_options lenient = *options;
    struct samp_sum sum = {.options = &lenient, .by_links = *by_links};

    /* A filter need not match in every input. */
    lenient.allow_empty = true;
    SAMP_TRY(samp_profile_new("the merged profile", &sum.profile, err));
    samp_status status = add_up(&sum, inputs, count, to->wants, err);
    *by_links = sum.by_links && !sum.builds.has_forced;
    if (status == SAMP_OK && !sum.profile->total && samp_options_filter(options) &&
        !options->allow_empty)
        status =
            samp_fail(err, SAMP_E_NO_DATA, "no samples in any input match the filters");
    if (status == SAMP_OK && *by_links == sum.by_links)
        status = samp_export(sum.profile, to, output, options, err);
    samp_profile_free(sum.profile);
    samp_sum_free(&sum);
    return status;
}

samp_status samp_merge(samp_input *const *inputs, size_t count, const char *format,
                       samp_output *output, const samp_options *options, samp_error *err)
{
    const struct samp_format_row *to;
    struct survey survey;

    options = samp_options_or_default(options);
    if (!count)
        return samp_fail(err, SAMP_E_USAGE, "there is nothing to merge");
    SAMP_TRY(survey_inputs(inputs, count, options, &survey, err));
    if (!format)
        format = survey.format && is(survey.format, "kprf") ? "kprf" : "smp";
    SAMP_TRY(samp_format_named(format, &to, err));
    samp_output_watch(output, options);
    if (survey.format == to && survey.have_links && !samp_options_filter(options))
        return (is(to, "smp") ? samp_smp_merge : samp_kprf_merge)(inputs, count, output,
                                                                  options, err);

    bool by_links = survey.have_links;
    SAMP_TRY(merge_profiles(inputs, count, to, output, options, &by_links, err));
    if (by_links == survey.have_links)
        return SAMP_OK;
    return merge_profiles(inputs, count, to, output, options, &by_links, err);
}
