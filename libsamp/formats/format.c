/* The table of formats. */
#include "formats/format.h"

#include "base/path.h"
#include "kprf/set.h"
#include "smp/header.h"

/* In the order in which they are tried on an input. */
static const struct samp_format_row rows[] = {
    {{"kprf", ".kPrf2", "kProfiler Mark 2 data set", true},
     samp_kprf_recognise,
     samp_import_kprf,
     samp_export_kprf,
     SAMP_WANT_CALLS},
    {{"smp", ".smp", "Watcom sample file", true},
     samp_smp_recognise,
     samp_import_smp,
     samp_export_smp,
     SAMP_WANT_ORDER},
    {{"html", ".html", "self-contained report with a flame graph", false},
     NULL,
     NULL,
     samp_export_html,
     SAMP_WANT_ORDER},
};

const samp_format *samp_format_at(size_t index)
{
    return index < SAMP_COUNT(rows) ? &rows[index].format : NULL;
}

samp_status samp_format_named(const char *name, const struct samp_format_row **row,
                              samp_error *err)
{
    for (*row = rows; *row < rows + SAMP_COUNT(rows); ++*row)
        if (strcmp((*row)->format.name, name) == 0)
            return SAMP_OK;
    return samp_fail(err, SAMP_E_USAGE, "there is no format '%s'", name);
}

static samp_status recognise(samp_input *input, const samp_options *options,
                             const struct samp_format_row **row, samp_error *err)
{
    struct samp_cursor head;

    SAMP_TRY(samp_input_start(input, options, err));
    SAMP_TRY(samp_input_glance(input, SAMP_HEAD_SIZE, &head, err));
    for (*row = rows; *row < rows + SAMP_COUNT(rows); ++*row)
        if ((*row)->recognise && (*row)->recognise(input, head))
            return SAMP_OK;
    SAMP_TRY(samp_input_peek(input, SAMP_HEAD_SIZE, &head, err));
    if (!head.size)
        return samp_fail_at(err, SAMP_E_FORMAT, 0, "the file is empty");
    return samp_fail_at(
        err, SAMP_E_FORMAT, 0,
        "not a Watcom sample file, nor any other profile that can be read");
}

samp_status samp_format_of(samp_input *input, const samp_options *options,
                           const struct samp_format_row **row, samp_error *err)
{
    return samp_blame(recognise(input, options, row, err), samp_input_name(input), err);
}

samp_status samp_identify(samp_input *input, const samp_format **format, samp_error *err)
{
    const struct samp_format_row *row;
    samp_status status = samp_format_of(input, NULL, &row, err);

    samp_input_rest(input);
    *format = status == SAMP_OK ? &row->format : NULL;
    return status;
}

static samp_status fill(samp_profile *p, samp_input *input, unsigned wants,
                        const samp_options *options, samp_error *err)
{
    const struct samp_format_row *row;
    const char *path = samp_input_path(input);

    SAMP_TRY(samp_format_of(input, options, &row, err));
    p->format = row->format.name;
    p->source_folder =
        samp_intern(&p->strings, samp_folder(samp_span_of(path ? path : "")));
    SAMP_TRY(row->read(p, input, wants, options, err));
    if (!p->unit_nanoseconds && samp_unit_is_time(p->unit) && options->tick_rate)
        p->unit_nanoseconds = 1e9 / options->tick_rate;
    return samp_profile_finish(p, err);
}

samp_status samp_import(samp_input *input, unsigned wants, const samp_options *options,
                        samp_profile **out, samp_error *err)
{
    SAMP_TRY(samp_profile_new(samp_input_name(input), out, err));
    samp_status status = fill(*out, input, wants, options, err);
    samp_input_rest(input);
    if (status != SAMP_OK) {
        samp_profile_free(*out);
        *out = NULL;
    }
    return samp_blame(status, samp_input_name(input), err);
}
