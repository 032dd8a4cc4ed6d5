/* -et: a line for each function, with its inclusive cycles, its calls and its name. */
#include "formats/common/import_names.h"
#include "formats/prf/prf.h"
#include "profile/calls.h"

struct et_reader {
    struct samp_import_names names;
    struct samp_hash namesakes; /* how many there were, by the name's string id */
    uint32_t image;
};

/* Leaves the name in `line`. */
static bool take_figures(struct samp_span *line, struct samp_call_figures *figures)
{
    if (!samp_span_is_number(samp_span_word(line), 10, &figures->total.sum) ||
        !samp_span_is_number(samp_span_word(line), 10, &figures->calls))
        return false;
    *line = samp_span_trim(*line);
    return line->size && !samp_is_digit(line->at[0]);
}

/* The columns are checked as well as the fields, since other listings also start with two
 * numbers. */
bool samp_prf_is_et_line(struct samp_span line)
{
    return samp_is_digit(samp_span_char(line, 19)) &&
           samp_is_digit(samp_span_char(line, 30)) &&
           samp_span_starts(samp_span_from(line, 31), "  ") &&
           take_figures(&line, &(struct samp_call_figures){0});
}

static samp_status read_line(void *context, struct samp_span line, samp_error *err)
{
    struct et_reader *r = context;
    samp_profile *p = r->names.profile;
    struct samp_call_figures figures = SAMP_NO_CALLS;
    struct samp_location location = {0};
    uint32_t index;

    SAMP_TRY(samp_refuse_stray_cr(line, err));
    if (!take_figures(&line, &figures))
        return samp_fail(err, SAMP_E_DAMAGED, "expected cycles, calls and a name");
    if (figures.total.sum > SAMP_MAX_WEIGHT)
        return samp_fail(err, SAMP_E_DAMAGED, "the cycles are above 2^%d",
                         SAMP_MAX_WEIGHT_BITS);
    /* Static functions of several modules may share a name. */
    uint32_t name = samp_string_id(samp_profile_text(p, line));
    uint32_t number = samp_hash_get(&r->namesakes, name);
    number = number == SAMP_NONE ? 0 : number + 1;
    SAMP_TRY(samp_allocated(samp_hash_put(&r->namesakes, name, number), err));
    SAMP_TRY(samp_import_names_function(
        &r->names, line, line,
        (struct samp_function){.image = r->image, .entry.offset = number},
        &location.function, err));
    SAMP_TRY(samp_profile_location(p, location, &index, err));
    return samp_calls_add_measured(p, index, &figures, err);
}

samp_status samp_prf_import_et(samp_profile *p, struct samp_text *text, samp_error *err)
{
    struct et_reader r = {.names.profile = p};
    samp_status status = samp_profile_image(p, samp_span_of(""), 0, &r.image, err);

    p->kind = SAMP_CALL_TOTALS;
    if (status == SAMP_OK)
        status = samp_text_read(text, read_line, &r, err);
    if (status == SAMP_OK)
        status = samp_import_names_finish(&r.names, text->options, err);
    samp_import_names_free(&r.names);
    samp_hash_free(&r.namesakes);
    return status;
}
