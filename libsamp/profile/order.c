/* Building, copying and freeing the order. */
#include "profile/order.h"

#include "base/limits.h"

samp_status samp_sample_ranges_add(samp_sample_ranges *sample_ranges,
                                   struct samp_sample_range sample_range, samp_error *err)
{
    struct samp_sample_range *last =
        sample_ranges->count ? &sample_ranges->at[sample_ranges->count - 1] : NULL;

    if (!sample_range.count || !sample_range.weight)
        return SAMP_OK;
    if (last && last->thread == sample_range.thread &&
        last->weight == sample_range.weight &&
        last->first + last->count == sample_range.first &&
        last->time + last->count * last->weight == sample_range.time) {
        last->count += sample_range.count;
        return SAMP_OK;
    }
    SAMP_TRY(samp_check_count(sample_ranges->count + 1, SAMP_MAX_SAMPLE_RANGES,
                              "gaps and changes of thread to keep in order", err));
    return samp_allocated(SAMP_PUSH(sample_ranges, sample_range), err);
}

samp_status samp_order_add(struct samp_order *order,
                           struct samp_sample_range sample_range, const uint32_t *nodes,
                           samp_error *err)
{
    size_t first = order->low.count;
    size_t end = first + sample_range.count;
    uint32_t all = 0;

    SAMP_TRY(samp_allocated(SAMP_RESERVE(&order->low, end), err));
    for (size_t i = 0; i < sample_range.count; i++) {
        order->low.at[first + i] = (uint16_t)nodes[i];
        all |= nodes[i];
    }
    order->low.count = end;

    bool is_wide = order->high.count || all > UINT16_MAX;

    SAMP_TRY(samp_check_bytes(end * (is_wide ? 4ULL : 2ULL), SAMP_MAX_ORDER,
                              "the samples to keep in order", err));
    SAMP_TRY(samp_allocated(!is_wide || SAMP_EXTEND(&order->high, end), err));
    for (size_t i = 0; is_wide && i < sample_range.count; i++)
        order->high.at[first + i] = (uint16_t)(nodes[i] >> 16);
    sample_range.first = (uint32_t)first;
    return samp_sample_ranges_add(&order->sample_ranges, sample_range, err);
}

bool samp_order_unshare(struct samp_order *order)
{
    if (order->low.count)
        order->borrows_samples = true;
    else
        *order = (struct samp_order){.sample_ranges = order->sample_ranges,
                                     .dropped = order->dropped};

    bool has_sample_ranges = SAMP_UNSHARE(&order->sample_ranges);

    return SAMP_UNSHARE(&order->dropped) && has_sample_ranges;
}

void samp_order_free(struct samp_order *order)
{
    if (!order->borrows_samples) {
        free(order->low.at);
        free(order->high.at);
    }
    free(order->sample_ranges.at);
    free(order->dropped.at);
    *order = (struct samp_order){0};
}
