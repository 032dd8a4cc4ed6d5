/* Going over the top-level fields of a pprof profile. */
#include "formats/pprof/pprof.h"

#include <inttypes.h>

/* Skips to the end of the file's samples if `field` is the first of them. */
static void leap(const struct samp_pprof *pp, struct samp_cursor *c,
                 const struct samp_pb_field *field)
{
    if (field->number == PB_SAMPLE && c->pos < pp->samples_end)
        c->pos = pp->samples_end;
}

samp_status samp_pprof_each(const struct samp_pprof *pp, unsigned number,
                            samp_pprof_visit_fn *visit, void *context, samp_error *err)
{
    struct samp_cursor c = pp->file;
    struct samp_pb_field field;
    samp_status status = SAMP_OK;
    size_t offset = 0;
    size_t others = 0;

    for (size_t seen = 0;
         status == SAMP_OK && (offset = c.pos, samp_pb_next(&c, &field));) {
        if (number != PB_SAMPLE)
            leap(pp, &c, &field);
        if (field.number != number) {
            status = samp_check_count(++others, SAMP_MAX_PPROF_FIELDS, "fields", err);
            continue;
        }
        status = number == PB_SAMPLE
                     ? samp_check_count(++seen, SAMP_MAX_PIECES, "samples", err)
                     : samp_pprof_check_table(++seen, err);
        if (status == SAMP_OK)
            status = field.has_bytes ? visit(context, field.bytes, err)
                                     : samp_pprof_garbled(err);
    }
    if (status == SAMP_OK && c.overrun)
        status = samp_pprof_garbled(err);
    return samp_at_offset(status, offset, err);
}

void samp_pprof_numbers(const struct samp_pprof *pp, uint64_t *values, size_t count)
{
    struct samp_cursor c = pp->file;
    struct samp_pb_field field;

    while (samp_pb_next(&c, &field)) {
        leap(pp, &c, &field);
        if (field.number < count && !field.has_bytes)
            values[field.number] = field.value;
    }
}

samp_status samp_pprof_string(const struct samp_pprof *pp, uint64_t index,
                              struct samp_span *text, samp_error *err)
{
    if (index >= pp->strings.count)
        return samp_fail(err, SAMP_E_DAMAGED, "there is no string %" PRIu64, index);
    *text = pp->strings.at[index];
    return SAMP_OK;
}
