/* The frames and waits that a conversion loses. */
#include "analysis/lost_detail.h"

#include "analysis/frames.h"
#include "analysis/noise.h"
#include "analysis/view.h"
#include "base/number.h"

/* Of the mean run; 0 if there is none, or it is not known. */
struct detail {
    double frames, waiting_share;
};

static samp_status measure(const samp_profile *p, const samp_options *options,
                           struct detail *detail, samp_error *err)
{
    struct samp_game_frames frames = {0};
    samp_status status = samp_game_frames_find(p, options, &frames, err);
    uint32_t runs = SAMP_MAX(samp_profile_runs(p).all, 1U);
    /* A pool has no run boundaries, so the step from each run to the next passes for a
     * frame. */
    size_t steps = samp_runs_have_pool(&p->runs) ? runs - 1 : 0;

    *detail = (struct detail){0};
    if (status == SAMP_OK && frames.list.count > steps &&
        samp_game_frames_are_meant(&frames))
        detail->frames = (double)(frames.list.count - steps) / runs;
    if (p->total)
        detail->waiting_share = (double)samp_waiting_weight(p) / (double)p->total;
    samp_game_frames_free(&frames);
    return status;
}

samp_status samp_note_lost_detail(const samp_profile *p, const samp_options *options,
                                  samp_profile **view, samp_error *err)
{
    struct detail detail;

    *view = NULL;
    SAMP_TRY(measure(p, options, &detail, err));

    uint32_t frames = (uint32_t)samp_round(detail.frames);
    uint32_t waiting = (uint32_t)samp_round(1000 * detail.waiting_share);

    if (!frames && !waiting)
        return SAMP_OK;
    SAMP_TRY(samp_profile_copy(p, view, err));
    for (size_t i = 0; i < (*view)->runs.count; i++) {
        struct samp_run *run = &(*view)->runs.at[i];

        if (!run->former_frames && !run->former_waiting_per_mille) {
            run->former_frames = frames;
            run->former_waiting_per_mille = waiting;
        }
    }
    return SAMP_OK;
}

/* The mean of the runs that have notes. */
static struct detail noted_detail(const samp_profile *p)
{
    struct detail sum = {0};
    double count = 0;

    for (size_t i = 0; i < p->runs.count; i++) {
        const struct samp_run *run = &p->runs.at[i];

        sum.frames += run->former_frames;
        sum.waiting_share += run->former_waiting_per_mille / 1000.0;
        count += run->former_frames || run->former_waiting_per_mille;
    }
    return count > 0 ? (struct detail){sum.frames / count, sum.waiting_share / count}
                     : sum;
}

struct comparison {
    const struct samp_diff *diff;
    struct detail noted[2], shown[2];
    double tolerance; /* a share of the base */
    struct samp_doubt *doubt;
};

static double distance(double a, double b)
{
    return SAMP_MAX(a - b, b - a);
}

static void check_frames(const struct comparison *c)
{
    int lossy = c->noted[1].frames > 0;
    double frames[2];

    for (int side = 0; side < 2; side++)
        frames[side] =
            c->noted[side].frames > 0 ? c->noted[side].frames : c->shown[side].frames;
    if (c->noted[lossy].frames > 0 && frames[!lossy] > 0 &&
        distance(frames[0], frames[1]) > SAMP_MAX(c->tolerance * frames[0], 1))
        samp_doubt_raise(c->doubt, c->diff->profiles[lossy], "compare the sample files",
                         "its format has lost its frames, which were %.0f against %.0f",
                         frames[lossy], frames[!lossy]);
}

/* A filter changes the share that waits, by how much is not known. */
static void check_waiting(const struct comparison *c)
{
    const struct samp_diff *d = c->diff;
    int lossy = c->noted[1].waiting_share > 0;
    double shares[2];
    struct samp_estimate waits[2];

    for (int side = 0; side < 2; side++) {
        const samp_profile *p = d->profiles[side];
        double unit = d->scales[side] * (double)d->runs[side].count;

        shares[side] =
            SAMP_MAX(c->noted[side].waiting_share, c->shown[side].waiting_share);
        if (p->filtered_out || (shares[side] <= 0 && !p->shows_waits))
            return;
        waits[side] = (struct samp_estimate){
            .mean = shares[side] * (double)p->total * d->scales[side], .runs = 1};
        waits[side].sampling = p->unit == SAMP_SAMPLES_UNIT ? waits[side].mean * unit : 0;
    }

    double work = (double)d->profiles[0]->total * d->scales[0] - waits[0].mean;

    if (c->noted[lossy].waiting_share > 0 &&
        distance(waits[0].mean, waits[1].mean) >
            SAMP_MAX(c->tolerance * work, samp_noise_margin(waits[0], waits[1])))
        samp_doubt_raise(c->doubt, d->profiles[lossy],
                         "compare the sample files, or --ignore the functions that wait",
                         "its format has lost which samples wait, and those were %.1f%% "
                         "against %.1f%%",
                         100 * shares[lossy], 100 * shares[!lossy]);
}

samp_status samp_check_lost_detail(const struct samp_diff *d, const samp_options *options,
                                   struct samp_doubt *doubt, samp_error *err)
{
    struct comparison c = {
        .diff = d, .tolerance = SAMP_MAX(options->fail_above, 0.01), .doubt = doubt};

    for (int side = 0; side < 2; side++) {
        c.noted[side] = noted_detail(d->profiles[side]);
        SAMP_TRY(measure(d->profiles[side], options, &c.shown[side], err));
    }
    check_frames(&c);
    check_waiting(&c);
    return SAMP_OK;
}
