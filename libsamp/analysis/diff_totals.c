/* What a comparison of inclusive times has to know of its two sides. */
#include "analysis/diff_totals.h"

#include "analysis/cut_stacks.h"

enum {
    /* Frames of stacks to go through for one side's spread: about a second's work. */
    MOST_STEPS = 200000000
};

static bool has_totals(const samp_profile *p, enum samp_grouping by)
{
    return samp_has_calls(p) ? samp_is_within_function(by) : p->has_stacks;
}

/* Whether the spread of totals between runs can be worked out. Each run's weights are
 * kept by node, so the callers must be in the tree and not in the log. Loops are ruled
 * out: a loop's total includes its inner loops, which are on no stack. */
static bool can_find_spread(const struct samp_runs *runs, enum samp_grouping by,
                            uint32_t *depths)
{
    const samp_profile *p = runs->profile;
    uint64_t steps = 0;

    for (size_t i = 0; i < p->stacks.nodes.count; i++) {
        uint32_t parent = p->stacks.nodes.at[i].parent;

        depths[i] = parent == SAMP_NONE ? 0 : depths[parent] + 1;
        steps += p->stacks.nodes.at[i].weight ? depths[i] : 0;
    }
    for (size_t i = 0; i < runs->run_weights.count; i++)
        steps += depths[runs->run_weights.at[i].node];
    return by != SAMP_BY_LOOP && !p->shared.log.end_sample && steps <= MOST_STEPS &&
           !(p->has_stacks && p->lacks & SAMP_NEED_STACKS);
}

static samp_status check_spread(const struct samp_runs *runs, enum samp_grouping by,
                                const samp_options *options, bool *has_spread,
                                samp_error *err)
{
    uint32_t *depths = samp_zeroed(runs->profile->stacks.nodes.count, sizeof *depths);

    SAMP_TRY(samp_allocated(depths, err));
    *has_spread = can_find_spread(runs, by, depths);
    free(depths);
    if (!*has_spread)
        samp_note(options, runs->profile->source,
                  "these totals are not known for each run, so their noise goes by the "
                  "counts and not by the runs' spread");
    return SAMP_OK;
}

samp_status samp_diff_totals(const struct samp_diff *d, enum samp_grouping by,
                             const samp_options *options, struct samp_changes *changes,
                             samp_error *err)
{
    for (int side = 0; side < 2; side++) {
        const samp_profile *p = d->profiles[side];
        bool has_spread = false;

        if (p->total && !has_totals(p, by) &&
            (samp_has_calls(p) || has_totals(d->profiles[!side], by)))
            return samp_blame(
                samp_fail(err, SAMP_E_NO_DATA, "%s; leave out --sort total",
                          samp_has_calls(p)
                              ? "it has totals only for functions"
                              : "it has no call stacks, so it has no totals to compare"),
                p->source, err);
        SAMP_TRY(samp_warn_of_cut_stacks(p, options, err));
        if (d->runs[side].has_spread)
            SAMP_TRY(check_spread(&d->runs[side], by, options, &has_spread, err));
        changes->lacks_spread[side] = !has_spread;
    }
    if (!has_totals(d->profiles[0], by) && !has_totals(d->profiles[1], by))
        samp_note(options, d->profiles[1]->source,
                  "there are no call stacks, so total equals self");
    changes->are_totals = true;
    return samp_diff_changes(d, by, changes, err);
}
