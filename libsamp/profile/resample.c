/* Turning weights into samples. */
#include "profile/resample.h"

#include "base/limits.h"
#include "base/number.h"

#include <inttypes.h>

enum {
    /* Enough to keep every share to a tenth of the 0.01% that is promised. */
    ENOUGH_SAMPLES = 100000,
    TOO_FEW_SAMPLES = 10000,
    NOMINAL_MICROSECONDS = 1000
};

/* Carries the rounding error from stack to stack within each function, and then from
 * function to function, so that no function is off by as much as one sample. */
static samp_status rescale(samp_profile *p, uint64_t wanted, samp_error *err)
{
    uint64_t *before = samp_zeroed(p->functions.count + 1, sizeof *before);
    double factor = (double)wanted / (double)p->total;
    struct samp_node *nodes = p->stacks.nodes.at;

    if (!before)
        return samp_no_memory(err);
    for (size_t i = 0; i < p->stacks.nodes.count; i++)
        if (nodes[i].weight)
            before[p->locations.at[nodes[i].item].function + 1] += nodes[i].weight;
    for (size_t i = 1; i <= p->functions.count; i++)
        before[i] += before[i - 1];
    p->total = 0;
    for (size_t i = 0; i < p->stacks.nodes.count; i++) {
        if (!nodes[i].weight)
            continue;
        uint64_t *sum = &before[p->locations.at[nodes[i].item].function];
        uint64_t start = samp_round((double)*sum * factor);
        *sum += nodes[i].weight;
        p->total += nodes[i].weight = samp_round((double)*sum * factor) - start;
    }
    free(before);
    p->has_order = false;
    return SAMP_OK;
}

static samp_status resample_time(samp_profile *p, const samp_options *options,
                                 samp_error *err)
{
    double microseconds = (double)p->total * p->unit_nanoseconds / 1000;
    uint64_t rate =
        (uint64_t)SAMP_MIN(SAMP_MAX(microseconds / ENOUGH_SAMPLES, 1), UINT32_MAX);
    uint64_t wanted = SAMP_MAX(samp_round(microseconds / (double)rate), 1U);

    p->unit_nanoseconds = (double)rate * 1000;
    samp_note(
        options, p->source,
        "the time is spread over %" PRIu64 " samples of %" PRIu64 " us%s", wanted, rate,
        wanted < TOO_FEW_SAMPLES ? "; the run is too short to keep shares to 0.01%" : "");
    return rescale(p, SAMP_MIN(wanted, SAMP_MAX_SYNTHESISED + 1ULL), err);
}

static samp_status resample_counts(samp_profile *p, const samp_options *options,
                                   samp_error *err)
{
    bool scales = p->unit != SAMP_SAMPLES_UNIT && p->total > ENOUGH_SAMPLES;

    p->unit_nanoseconds = NOMINAL_MICROSECONDS * 1000.0;
    samp_note(options, p->source,
              "%" PRIu64 " %s become %" PRIu64 " samples of a nominal 1 ms%s", p->total,
              p->facts.unit, scales ? ENOUGH_SAMPLES : p->total,
              samp_unit_is_time(p->unit) ? "; --tick-rate gives real times" : "");
    return scales ? rescale(p, ENOUGH_SAMPLES, err) : SAMP_OK;
}

/* Puts each thread's stacks one after another. */
static samp_status make_up_order(samp_profile *p, samp_error *err)
{
    uint64_t *clocks = samp_zeroed(p->threads.count, sizeof *clocks);
    struct samp_walk walk;
    samp_status status =
        samp_allocated(samp_walk_start(&walk, &p->stacks) && clocks, err);

    p->order.count = p->marks.count = p->overlay_loads.count = 0;
    p->duration = 0;
    for (uint32_t i = 0; status == SAMP_OK && i < p->stacks.nodes.count; i++) {
        uint64_t weight = p->stacks.nodes.at[i].weight;

        if (!weight)
            continue;
        samp_walk_to(&walk, i);
        uint64_t *clock = &clocks[samp_walk_item(&walk, 0)];
        status = samp_profile_moment(p, *clock, i, weight, err);
        *clock += weight;
        p->duration = SAMP_MAX(p->duration, *clock);
    }
    samp_walk_free(&walk);
    free(clocks);
    return status;
}

samp_status samp_resample(samp_profile *p, const samp_options *options, samp_error *err)
{
    if (!samp_profile_microseconds(p) && p->total)
        SAMP_TRY(p->unit_nanoseconds ? resample_time(p, options, err)
                                     : resample_counts(p, options, err));
    p->unit = SAMP_SAMPLES_UNIT;
    if (!samp_profile_microseconds(p))
        p->unit_nanoseconds = NOMINAL_MICROSECONDS * 1000.0;
    if (p->total > SAMP_MAX_SYNTHESISED)
        return samp_fail(err, SAMP_E_LIMIT,
                         "this would take more samples than the limit of %u",
                         SAMP_MAX_SYNTHESISED);
    if (!p->has_order) {
        samp_note(options, p->source,
                  "the input has no time order, so that of the samples is made up");
        SAMP_TRY(make_up_order(p, err));
    }
    return samp_profile_finish(p, err);
}
