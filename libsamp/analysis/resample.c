/* Turning weights into samples. */
#include "analysis/resample.h"

#include "analysis/fold.h"
#include "base/limits.h"
#include "base/number.h"

#include <inttypes.h>

enum {
    /* Enough to keep every share to a tenth of the 0.01% that is promised. */
    ENOUGH_SAMPLES = 100000,
    TOO_FEW_SAMPLES = 10000,
    NOMINAL_MICROSECONDS = 1000
};

/* Carries the rounding error along within each function, and then from function to
 * function, so that no function is off by as much as one sample. */
struct rounder {
    samp_profile *profile;
    double factor;
    /* By function: its weight rounded so far, and all that of lower-numbered ones. */
    uint64_t *before;
};

static void start_rounding(const struct rounder *r)
{
    samp_profile *p = r->profile;
    const struct samp_node *nodes = p->stacks.nodes.at;

    for (size_t i = 0; i < p->stacks.nodes.count; i++)
        if (nodes[i].weight)
            r->before[p->shared.function_of.at[nodes[i].item] + 1] += nodes[i].weight;
    for (size_t i = 1; i <= p->shared.functions.count; i++)
        r->before[i] += r->before[i - 1];
    p->total = 0;
}

static uint64_t round_weight(const struct rounder *r, const struct samp_node *node,
                             uint64_t weight)
{
    uint64_t *sum = &r->before[r->profile->shared.function_of.at[node->item]];
    uint64_t start = samp_scale(*sum, r->factor);

    *sum += weight;
    weight = samp_scale(*sum, r->factor) - start;
    r->profile->total += weight;
    return weight;
}

/* The stacks' weights follow those of their samples. */
static samp_status rescale_order(const struct rounder *r, uint64_t *weights,
                                 uint64_t *free_time, samp_error *err)
{
    samp_profile *p = r->profile;
    struct samp_sample_iter iter = samp_sample_iter_of(p, SAMP_NONE);
    samp_sample_ranges sample_ranges = {0};
    samp_status status = SAMP_OK;

    for (struct samp_timed_sample timed;
         status == SAMP_OK && samp_sample_iter_next(&iter, &timed);) {
        struct samp_sample_range sample_range = {
            .time = SAMP_MAX(samp_scale(timed.time, r->factor), free_time[timed.thread]),
            .weight = round_weight(r, &p->stacks.nodes.at[timed.node], timed.weight),
            .first = iter.left.first - 1,
            .count = 1,
            .thread = timed.thread};

        weights[timed.node] += sample_range.weight;
        free_time[timed.thread] = sample_range.time + sample_range.weight;
        p->duration = SAMP_MAX(p->duration, free_time[timed.thread]);
        status = samp_sample_ranges_add(&sample_ranges, sample_range, err);
    }
    for (size_t i = 0; i < p->stacks.nodes.count; i++)
        p->stacks.nodes.at[i].weight = weights[i];
    free(p->order.sample_ranges.at);
    p->order.sample_ranges = sample_ranges;
    return status;
}

static samp_status rescale_weights(samp_profile *p, double factor, samp_error *err)
{
    struct samp_node *nodes = p->stacks.nodes.at;
    size_t count = p->stacks.nodes.count;
    /* One allocation serves `before`, then an array by node, then one by thread. */
    struct rounder r = {
        p, factor,
        samp_zeroed(p->shared.functions.count + 1 + count + p->threads.count,
                    sizeof *r.before)};

    if (!r.before)
        return samp_no_memory(err);
    start_rounding(&r);
    for (size_t i = 0; !p->has_order && i < count; i++)
        if (nodes[i].weight)
            nodes[i].weight = round_weight(&r, &nodes[i], nodes[i].weight);

    uint64_t *weights = r.before + p->shared.functions.count + 1;
    samp_status status =
        p->has_order ? rescale_order(&r, weights, weights + count, err) : SAMP_OK;

    free(r.before);
    return status;
}

static void rescale_times(samp_kprf_times *times, double factor)
{
    times->min = times->min == UINT64_MAX ? times->min : samp_scale(times->min, factor);
    times->max = samp_scale(times->max, factor);
    times->sum = samp_scale(times->sum, factor);
}

samp_status samp_rescale(samp_profile *p, double factor, samp_error *err)
{
    if ((double)SAMP_MAX(p->total + p->lost, p->duration) * factor >
        (double)SAMP_MAX_WEIGHT)
        return samp_fail(err, SAMP_E_LIMIT,
                         "the weights add up to more than the limit of 2^%d",
                         SAMP_MAX_WEIGHT_BITS);
    p->lost = samp_scale(p->lost, factor);
    for (size_t i = 0; i < p->runs.count; i++) {
        struct samp_run *run = &p->runs.at[i];

        run->start = samp_scale(run->start, factor);
        run->skipped = samp_scale(run->skipped, factor);
        run->lost = samp_scale(run->lost, factor);
    }
    p->start = samp_scale(p->start, factor);
    p->duration = samp_scale(p->duration, factor);
    for (size_t i = 0; i < p->marks.count; i++)
        p->marks.at[i].time = samp_scale(p->marks.at[i].time, factor);
    for (size_t i = 0; i < p->overlay_loads.count; i++)
        p->overlay_loads.at[i].time = samp_scale(p->overlay_loads.at[i].time, factor);
    for (size_t i = 0; i < p->measured.calls.count; i++) {
        rescale_times(&p->measured.calls.at[i].total, factor);
        rescale_times(&p->measured.calls.at[i].self, factor);
    }
    for (size_t i = 0; i < p->measured.threads.count; i++)
        p->measured.threads.at[i].profiled_ticks =
            samp_scale(p->measured.threads.at[i].profiled_ticks, factor);
    return rescale_weights(p, factor, err);
}

samp_status samp_change_unit(samp_profile *p, enum samp_unit unit, double nanoseconds,
                             samp_error *err)
{
    double factor = p->unit_nanoseconds / nanoseconds;

    p->unit = unit;
    p->unit_nanoseconds = nanoseconds;
    return factor == 1 ? SAMP_OK : samp_rescale(p, factor, err);
}

static samp_status resample_time(samp_profile *p, const samp_options *options,
                                 samp_error *err)
{
    double microseconds = (double)p->total * p->unit_nanoseconds / 1000;
    uint64_t rate =
        (uint64_t)SAMP_MIN(SAMP_MAX(microseconds / ENOUGH_SAMPLES, 1), UINT32_MAX);

    SAMP_TRY(samp_change_unit(p, SAMP_SAMPLES_UNIT, (double)rate * 1000, err));
    samp_note(
        options, p->source,
        "the time is spread over %" PRIu64 " samples of %" PRIu64 " us%s", p->total, rate,
        p->total < TOO_FEW_SAMPLES ? "; the run is too short to keep shares to 0.01%"
                                   : "");
    return SAMP_OK;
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
    return scales ? samp_rescale(p, ENOUGH_SAMPLES / (double)p->total, err) : SAMP_OK;
}

samp_status samp_order_ensure(samp_profile *p, const samp_options *options,
                              samp_error *err)
{
    struct samp_outline outline = {0};
    struct samp_sample_range sample_range = {.count = 1};

    if (p->has_order)
        return SAMP_OK;
    samp_note(options, p->source,
              "the input has no time order, so that of the samples is made up");
    p->marks.count = p->overlay_loads.count = 0;
    p->start = p->duration = 0;
    samp_runs_pool(&p->runs);
    p->has_order = p->has_made_up_order = true;
    samp_status status = samp_outline_make(&p->stacks, NULL, &outline, err);
    for (size_t i = 0; status == SAMP_OK && i < outline.rows.count; i++) {
        uint32_t node = outline.rows.at[i].node;

        if (!outline.rows.at[i].depth)
            sample_range = (struct samp_sample_range){
                .count = 1, .thread = p->stacks.nodes.at[node].item};
        sample_range.weight = p->stacks.nodes.at[node].weight;
        status = sample_range.weight ? samp_profile_order(p, sample_range, &node, err)
                                     : SAMP_OK;
        sample_range.time += sample_range.weight;
        p->duration = SAMP_MAX(p->duration, sample_range.time);
    }
    samp_outline_free(&outline);
    return status == SAMP_OK ? samp_profile_finish(p, err) : status;
}

samp_status samp_resample(samp_profile *p, const samp_options *options, samp_error *err)
{
    if (!samp_profile_microseconds(p) && p->total)
        SAMP_TRY(p->unit_nanoseconds > 0 ? resample_time(p, options, err)
                                         : resample_counts(p, options, err));
    p->unit = SAMP_SAMPLES_UNIT;
    if (!samp_profile_microseconds(p))
        p->unit_nanoseconds = NOMINAL_MICROSECONDS * 1000.0;
    if (p->total > SAMP_MAX_SYNTHESISED)
        return samp_fail(err, SAMP_E_LIMIT,
                         "this would take more samples than the limit of %u",
                         SAMP_MAX_SYNTHESISED);
    SAMP_TRY(samp_order_ensure(p, options, err));
    return samp_profile_finish(p, err);
}
