/* Joining unnamed addresses into ranges. */
#include "analysis/hot_ranges.h"

#include "analysis/groups.h"

enum {
    /* The most bytes between two samples of one range. That is some ten instructions, and
     * hot code seldom has a longer stretch without a sample. */
    WIDEST_GAP = 32
};

static uint64_t segment_of(const struct samp_hot_range *range)
{
    return samp_pair_key(range->image,
                         (uint32_t)range->first.section << 16 | range->first.segment);
}

static int by_address(const void *left, const void *right)
{
    const struct samp_hot_range *a = left;
    const struct samp_hot_range *b = right;

    return segment_of(a) != segment_of(b) ? SAMP_ORDER(segment_of(a), segment_of(b))
                                          : SAMP_ORDER(a->first.offset, b->first.offset);
}

static int by_heat(const void *left, const void *right)
{
    const struct samp_hot_range *a = left;
    const struct samp_hot_range *b = right;

    return a->self != b->self ? SAMP_ORDER(b->self, a->self) : by_address(a, b);
}

static void join(samp_hot_ranges *ranges)
{
    size_t count = 0;

    SAMP_SORT(ranges, by_address);
    for (size_t i = 0; i < ranges->count; i++) {
        struct samp_hot_range next = ranges->at[i];
        struct samp_hot_range *open = &ranges->at[count - (count > 0)];

        if (count && segment_of(open) == segment_of(&next) &&
            next.last - open->last <= WIDEST_GAP) {
            open->last = next.last;
            open->self += next.self;
        } else {
            ranges->at[count++] = next;
        }
    }
    ranges->count = count;
    SAMP_SORT(ranges, by_heat);
}

samp_status samp_hot_ranges_make(const samp_profile *p, samp_hot_ranges *ranges,
                                 samp_error *err)
{
    struct samp_groups groups = {0};

    /* A data set's addresses are whole functions already. */
    if (!p->has_links || samp_has_calls(p))
        return SAMP_OK;
    samp_status status = samp_groups_make(p, SAMP_BY_FUNCTION, &groups, err);
    for (size_t i = 0; status == SAMP_OK && i < groups.list.count; i++) {
        const struct samp_function *f = samp_function_at(p, groups.list.at[i].location);
        struct samp_hot_range range = {f->image, f->entry, f->entry.offset,
                                       groups.list.at[i].self, f->name};

        if (range.self && !f->is_symbol && !p->shared.images.at[f->image].zone)
            status = samp_allocated(SAMP_PUSH(ranges, range), err);
    }
    samp_groups_free(&groups);
    join(ranges);
    return status;
}
