/* How far an answer about an address also holds for its neighbours. Each table that had a
 * say narrows the margins to its nearest edges. */
#ifndef SAMP_SMP_MARGINS_H
#define SAMP_SMP_MARGINS_H

#include "base/array.h"

/* In bytes. Zeroed margins leave only the address itself. */
struct samp_margins {
    uint32_t below, above;
};

/* Keeps the margins of `key` from crossing `edge`, the first key of something else. */
static inline void samp_narrow(struct samp_margins *margins, uint64_t key, uint64_t edge)
{
    if (edge <= key)
        margins->below = (uint32_t)SAMP_MIN(margins->below, key - edge);
    else
        margins->above = (uint32_t)SAMP_MIN(margins->above, edge - key - 1);
}

/* The same for every key in an array that SAMP_RANK can search. */
#define SAMP_NARROW_TO(margins, key, array)                                              \
    samp_narrow_to(margins, key, (array)->at, (array)->count, sizeof *(array)->at)

static inline void samp_narrow_to(struct samp_margins *margins, uint64_t key,
                                  const void *items, size_t count, size_t item_size)
{
    size_t rank = samp_rank(items, count, item_size, key);

    if (rank > 0)
        samp_narrow(margins, key, samp_key_at(items, rank - 1, item_size));
    if (rank < count)
        samp_narrow(margins, key, samp_key_at(items, rank, item_size));
}

static inline struct samp_margins samp_narrower(struct samp_margins a,
                                                struct samp_margins b)
{
    return (struct samp_margins){SAMP_MIN(a.below, b.below), SAMP_MIN(a.above, b.above)};
}

/* Keeps margins from wrapping round the ends of a segment. */
static inline void samp_narrow_to_segment(struct samp_margins *margins, uint32_t offset)
{
    samp_narrow(margins, offset, 0);
    samp_narrow(margins, offset, 1ULL << 32);
}

#endif
