/* Building, copying and freeing the order. */
#include "profile/order.h"

#include "base/limits.h"

samp_status samp_passages_add(samp_passages *passages, struct samp_passage passage,
                              samp_error *err)
{
    struct samp_passage *last =
        passages->count ? &passages->at[passages->count - 1] : NULL;

    if (!passage.count || !passage.weight)
        return SAMP_OK;
    if (last && last->thread == passage.thread && last->weight == passage.weight &&
        last->first + last->count == passage.first &&
        last->time + last->count * last->weight == passage.time) {
        last->count += passage.count;
        return SAMP_OK;
    }
    SAMP_TRY(samp_check_count(passages->count + 1, SAMP_MAX_PASSAGES,
                              "gaps and changes of thread to keep in order", err));
    return samp_allocated(SAMP_PUSH(passages, passage), err);
}

samp_status samp_order_add(struct samp_order *order, struct samp_passage passage,
                           const uint32_t *nodes, samp_error *err)
{
    size_t first = order->low.count;
    size_t end = first + passage.count;
    uint32_t all = 0;

    SAMP_TRY(samp_allocated(SAMP_RESERVE(&order->low, end), err));
    for (size_t i = 0; i < passage.count; i++) {
        order->low.at[first + i] = (uint16_t)nodes[i];
        all |= nodes[i];
    }
    order->low.count = end;

    bool is_wide = order->high.count || all > UINT16_MAX;

    SAMP_TRY(samp_check_bytes(end * (is_wide ? 4ULL : 2ULL), SAMP_MAX_ORDER,
                              "the samples to keep in order", err));
    SAMP_TRY(samp_allocated(!is_wide || SAMP_EXTEND(&order->high, end), err));
    for (size_t i = 0; is_wide && i < passage.count; i++)
        order->high.at[first + i] = (uint16_t)(nodes[i] >> 16);
    passage.first = (uint32_t)first;
    return samp_passages_add(&order->passages, passage, err);
}

bool samp_order_unshare(struct samp_order *order)
{
    if (order->low.count)
        order->borrows_samples = true;
    else
        *order =
            (struct samp_order){.passages = order->passages, .dropped = order->dropped};

    bool has_passages = SAMP_UNSHARE(&order->passages);

    return SAMP_UNSHARE(&order->dropped) && has_passages;
}

void samp_order_free(struct samp_order *order)
{
    if (!order->borrows_samples) {
        free(order->low.at);
        free(order->high.at);
    }
    free(order->passages.at);
    free(order->dropped.at);
    *order = (struct samp_order){0};
}
