/* Undoing what analysis/resample.c made up. */
#include "formats/smp/weights.h"

#include "analysis/resample.h"
#include "base/options.h"

#include <inttypes.h>

static bool was_scaled(const samp_weights_body *w)
{
    return w->samples && w->samples != w->weight;
}

/* Prepares a profile for rescaling. Only the tree and the order can be rescaled, so all
 * the reader's shortcuts are turned off. */
void samp_weights_prepare(samp_profile *p, const samp_weights_body *w)
{
    if (!was_scaled(w))
        return;
    p->lacks = 0;
    p->may_log = false;
    p->has_order = true;
}

samp_status samp_weights_restore(samp_profile *p, const samp_weights_body *w,
                                 const samp_options *options, samp_error *err)
{
    p->has_made_up_order = w->has_made_up_order;
    if (w->has_made_up_order)
        p->lacks &= ~(unsigned)SAMP_NEED_ORDER;
    /* The file has more samples than the WEIGHTS block says. Some program that does not
     * know the block has merged it with other files, so what the samples count is
     * unknown. */
    if (p->total > w->samples) {
        p->unit = SAMP_EVENTS_UNIT;
        p->unit_nanoseconds = 0;
        return SAMP_OK;
    }
    p->unit = (enum samp_unit)w->unit;
    p->unit_nanoseconds = samp_unit_is_time(p->unit) ? w->unit_nanoseconds : 0;
    p->decimals = w->decimals;
    if (!was_scaled(w))
        return SAMP_OK;
    if (w->weight > w->samples)
        samp_note(options, p->source,
                  "a conversion has rounded its figures to steps of about %" PRIu64 " %s",
                  (w->weight + w->samples / 2) / w->samples, samp_unit_name(p->unit));
    /* Calls are estimated anew from the order, in the right unit. */
    p->measured.calls.count = 0;
    for (size_t i = 0; i < p->threads.count; i++)
        p->threads.at[i].calls = 0;
    return samp_rescale(p, (double)w->weight / (double)w->samples, err);
}

samp_status samp_weights_exist(samp_input *input, bool *found, samp_error *err)
{
    samp_options salvaging = *samp_options_or_default(NULL);
    const samp_block *block = NULL;
    samp_reader *reader;

    salvaging.salvage = true;

    samp_status status = samp_reader_open(input, &salvaging, &reader, err);

    while (status == SAMP_OK) {
        status = samp_reader_next(reader, &block, err);
        if (!block || block->kind == SAMP_WEIGHTS || block->kind == SAMP_SAMPLES)
            break;
    }
    *found = status == SAMP_OK && block && block->kind == SAMP_WEIGHTS;
    samp_reader_close(reader);
    return status == SAMP_E_MEMORY ? status : SAMP_OK;
}
