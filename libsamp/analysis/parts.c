/* Dealing out the samples to parts. */
#include "analysis/parts.h"

/* A part in the making. */
struct tally {
    uint64_t *weights;    /* by leaf */
    samp_indexes weighed; /* the leaves where that is not 0 */
};

struct cutter {
    const samp_profile *profile;
    struct samp_parts *parts;
    struct tally in_span, in_slow;
    uint32_t thread, span, frame;
};

static bool start_tally(struct tally *t, size_t leaves)
{
    t->weights = samp_zeroed(leaves, sizeof *t->weights);
    return t->weights && SAMP_RESERVE(&t->weighed, leaves + 1);
}

static void free_tally(struct tally *t)
{
    free(t->weights);
    free(t->weighed.at);
}

static inline void add_weight(const struct cutter *c, struct tally *t, uint32_t node,
                              uint64_t weight)
{
    uint32_t leaf = c->parts->leaf_of[node];

    if (leaf == SAMP_NONE)
        return;
    if (!t->weights[leaf])
        t->weighed.at[t->weighed.count++] = leaf;
    t->weights[leaf] += weight;
}

static void add_samples(const struct cutter *c, struct tally *t,
                        struct samp_sample_range piece)
{
    for (size_t i = piece.first; i < piece.first + piece.count; i++)
        add_weight(c, t, samp_order_node(&c->profile->order, i), piece.weight);
}

static bool end_part(const struct cutter *c, struct tally *t, uint32_t span)
{
    struct samp_part part = {c->thread, span, (uint32_t)t->weighed.count};

    for (size_t i = 0; i < part.count; i++) {
        uint32_t leaf = t->weighed.at[i];

        if (!SAMP_PUSH(&c->parts->leaf_weights,
                       ((struct samp_leaf_weight){t->weights[leaf], leaf})))
            return false;
        t->weights[leaf] = 0;
    }
    t->weighed.count = 0;
    return !part.count || SAMP_PUSH(&c->parts->list, part);
}

static uint64_t end_of_span(const struct cutter *c)
{
    const samp_times *edges = &c->parts->edges;

    return c->span + 2 < edges->count ? edges->at[c->span + 1] : UINT64_MAX;
}

/* Adds the samples to the spans of time. A sample counts for the span in which it starts,
 * as it does for the filters. */
static bool deal_to_spans(struct cutter *c, struct samp_sample_range rest)
{
    const samp_times *edges = &c->parts->edges;

    while (rest.count && !samp_parts_overflow(c->parts)) {
        if (rest.time >= end_of_span(c)) {
            if (!end_part(c, &c->in_span, c->span))
                return false;
            c->span =
                (uint32_t)SAMP_MIN(SAMP_RANK(edges, rest.time), edges->count - 1) - 1;
        }
        add_samples(c, &c->in_span, samp_sample_range_cut(&rest, end_of_span(c)));
    }
    return true;
}

static void deal_to_slow(struct cutter *c, struct samp_sample_range rest)
{
    const struct samp_game_frames *frames = c->parts->frames;

    while (frames->slow_count && rest.count) {
        struct samp_sample_range piece = samp_game_frames_cut(frames, &rest, &c->frame);

        if (samp_game_frame_is_slow(frames, c->frame))
            add_samples(c, &c->in_slow, piece);
    }
}

static bool cut_in_order(struct cutter *c)
{
    const samp_profile *p = c->profile;
    bool good = true;

    for (c->thread = 0; good && c->thread < p->threads.count; c->thread++) {
        c->span = 0;
        c->frame = SAMP_NONE;
        for (uint32_t i = p->threads.at[c->thread].first_sample_range;
             good && i != SAMP_NONE && !samp_parts_overflow(c->parts);
             i = p->order.sample_ranges.at[i].next) {
            good = deal_to_spans(c, p->order.sample_ranges.at[i]);
            deal_to_slow(c, p->order.sample_ranges.at[i]);
        }
        good = good && end_part(c, &c->in_span, c->span) &&
               end_part(c, &c->in_slow, SAMP_SLOW_SPAN);
    }
    return good;
}

static bool cut_by_thread(struct cutter *c)
{
    const struct samp_node *nodes = c->profile->stacks.nodes.at;
    size_t count = c->profile->stacks.nodes.count;
    samp_keyed_list threads = {0};
    bool good = SAMP_EXTEND(&threads, count);

    for (uint32_t i = 0; good && i < count; i++)
        threads.at[i] = (struct samp_keyed){nodes[i].parent == SAMP_NONE
                                                ? nodes[i].item
                                                : threads.at[nodes[i].parent].key,
                                            i};
    SAMP_SORT(&threads, samp_keyed_order);
    for (size_t i = 0; good && i < count; i++) {
        c->thread = (uint32_t)threads.at[i].key;
        add_weight(c, &c->in_span, threads.at[i].index,
                   nodes[threads.at[i].index].weight);
        if (i + 1 == count || threads.at[i + 1].key != c->thread)
            good = end_part(c, &c->in_span, 0);
    }
    free(threads.at);
    return good;
}

samp_status samp_parts_make(const samp_profile *p, struct samp_parts *parts,
                            samp_error *err)
{
    struct cutter c = {.profile = p, .parts = parts};

    parts->list.count = parts->leaf_weights.count = 0;
    bool good = start_tally(&c.in_span, parts->leaf_count) &&
                start_tally(&c.in_slow, parts->leaf_count) &&
                (samp_has_true_order(p) ? cut_in_order(&c) : cut_by_thread(&c));
    free_tally(&c.in_span);
    free_tally(&c.in_slow);
    return samp_allocated(good, err);
}

void samp_parts_free(struct samp_parts *parts)
{
    free(parts->edges.at);
    free(parts->list.at);
    free(parts->leaf_weights.at);
}
