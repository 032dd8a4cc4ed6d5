/* When each sample was taken, in two bytes a sample while there are few enough stacks.
 * Views share the samples, and have sample ranges of their own over them. */
#ifndef SAMP_PROFILE_ORDER_H
#define SAMP_PROFILE_ORDER_H

#include "base/array.h"
#include "base/error.h"
#include "profile/tree.h"

/* Samples of one thread that follow each other without a gap, and weigh the same. Times
 * are in units of weight, from the start of the run. */
struct samp_sample_range {
    uint64_t time;
    uint64_t weight;       /* of each; it lasts as long */
    uint32_t first, count; /* among the order's samples */
    uint32_t thread;
    uint32_t next; /* of the same thread, once the profile is finished */
};

typedef SAMP_ARRAY(struct samp_sample_range) samp_sample_ranges;

/* Takes the first `count` samples off `rest`. */
static inline struct samp_sample_range
samp_sample_range_take(struct samp_sample_range *rest, uint32_t count)
{
    struct samp_sample_range piece = *rest;

    piece.count = count;
    rest->time += count * rest->weight;
    rest->first += count;
    rest->count -= count;
    return piece;
}

/* Takes off those that start before `time`. */
static inline struct samp_sample_range
samp_sample_range_cut(struct samp_sample_range *rest, uint64_t time)
{
    uint64_t count = time > rest->time ? (time - rest->time - 1) / rest->weight + 1 : 0;

    return samp_sample_range_take(rest, (uint32_t)SAMP_MIN(count, rest->count));
}

/* A zeroed one is empty. */
struct samp_order {
    samp_sample_ranges sample_ranges; /* rising in time within each thread */
    /* The halves of each sample's node. `high` is empty as long as it would be all 0. */
    SAMP_ARRAY(uint16_t) low, high;
    bool borrows_samples; /* `low` and `high` belong to the order that this was copied
                             from */
    /* A bit for each sample that a view has taken out of the log of callers, although its
     * node still has weight. It may end early, and serves without the rest too. */
    SAMP_ARRAY(uint8_t) dropped;
};

static inline bool samp_order_is_dropped(const struct samp_order *order, size_t sample)
{
    return sample / 8 < order->dropped.count &&
           order->dropped.at[sample / 8] >> sample % 8 & 1;
}

static inline void samp_order_drop(struct samp_order *order, size_t sample)
{
    if (sample / 8 < order->dropped.count)
        order->dropped.at[sample / 8] |= (uint8_t)(1U << sample % 8);
}

/* For a dropped sample it is the first root, which never has weight. */
static inline uint32_t samp_order_node(const struct samp_order *order, size_t sample)
{
    if (samp_order_is_dropped(order, sample))
        return 0;
    return order->low.at[sample] |
           (order->high.count ? (uint32_t)order->high.at[sample] << 16 : 0);
}

/* Adds a sample range, or lengthens the last if this goes on from it. */
samp_status samp_sample_ranges_add(samp_sample_ranges *sample_ranges,
                                   struct samp_sample_range sample_range,
                                   samp_error *err);

/* Adds the sample range's samples, whose nodes these are. Its `first` is filled in. */
samp_status samp_order_add(struct samp_order *order,
                           struct samp_sample_range sample_range, const uint32_t *nodes,
                           samp_error *err);

/* For an order that was copied by assignment: gives it all but the samples to itself. If
 * there are none, it can get its own. False when memory runs out; it must still be freed.
 */
bool samp_order_unshare(struct samp_order *order);

/* Leaves it empty. */
void samp_order_free(struct samp_order *order);

/* One sample. */
struct samp_timed_sample {
    uint64_t time, weight;
    uint32_t node, thread;
};

/* See samp_sample_iter_of(). */
struct samp_sample_iter {
    const struct samp_order *order;
    const struct samp_node *nodes;
    bool of_one_thread;
    uint32_t next_sample_range;
    struct samp_sample_range left;
};

/* False after the last. Samples whose stack a filter took out are skipped. */
static inline bool samp_sample_iter_next(struct samp_sample_iter *it,
                                         struct samp_timed_sample *timed)
{
    do {
        if (!it->left.count) {
            if (it->next_sample_range >= it->order->sample_ranges.count)
                return false;
            it->left = it->order->sample_ranges.at[it->next_sample_range];
            it->next_sample_range =
                it->of_one_thread ? it->left.next : it->next_sample_range + 1;
        }
        *timed = (struct samp_timed_sample){it->left.time, it->left.weight,
                                            samp_order_node(it->order, it->left.first++),
                                            it->left.thread};
        it->left.time += it->left.weight;
        it->left.count--;
    } while (!it->nodes[timed->node].weight);
    return true;
}

#endif
