/* The waits of a profile's functions, and the locations that stand for them. */
#include "formats/smp/waiting.h"

samp_status samp_waiting_search(struct samp_waiting *w, const samp_profile *p,
                                uint32_t index, const struct samp_symbols *symbols,
                                samp_error *err)
{
    const struct samp_function *function = &p->shared.functions.at[index];
    const struct samp_link_address entry = function->entry;

    if (!function->is_symbol || !samp_shows_waits(symbols))
        return SAMP_OK;
    SAMP_TRY(samp_allocated(SAMP_EXTEND(&w->functions, index + 1U) &&
                                SAMP_EXTEND(&w->images, function->image + 1U),
                            err));
    if (w->functions.at[index].is_searched)
        return SAMP_OK;
    w->functions.at[index].is_searched = true;
    return samp_image_waits_find(
        &w->images.at[function->image], symbols,
        samp_symbols_link_addr(symbols, entry.section,
                               (samp_address){entry.offset, entry.segment}),
        &w->functions.at[index].spans, err);
}

const struct samp_wait_span *samp_wait_at(const struct samp_waiting *w, uint32_t function,
                                          uint64_t link_addr)
{
    if (!samp_has_waits(w, function))
        return NULL;

    const samp_wait_spans *spans = &w->functions.at[function].spans;
    size_t rank = SAMP_RANK(spans, link_addr);

    return rank && link_addr < spans->at[rank - 1].end ? &spans->at[rank - 1] : NULL;
}

samp_status samp_waiting_twin(struct samp_waiting *w, samp_profile *p, uint32_t *location,
                              samp_error *err)
{
    SAMP_TRY(samp_allocated(SAMP_EXTEND(&w->twins, *location + 1U), err));

    uint32_t *twin = &w->twins.at[*location];

    if (*twin) {
        *location = *twin - 1;
        return SAMP_OK;
    }

    struct samp_location same = p->shared.locations.at[*location];

    same.is_waiting = true;
    SAMP_TRY(samp_profile_location(p, same, location, err));
    *twin = *location + 1;
    return SAMP_OK;
}

void samp_waiting_free(struct samp_waiting *w)
{
    for (size_t i = 0; i < w->images.count; i++)
        samp_image_waits_free(&w->images.at[i]);
    for (size_t i = 0; i < w->functions.count; i++)
        free(w->functions.at[i].spans.at);
    free(w->images.at);
    free(w->functions.at);
    free(w->twins.at);
}
