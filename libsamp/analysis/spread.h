/* How much the runs of a merged recording differ. */
#ifndef SAMP_ANALYSIS_SPREAD_H
#define SAMP_ANALYSIS_SPREAD_H

#include "analysis/frames.h"

/* The runs that are left of a profile after its filters, without the empty ones. */
struct samp_runs {
    const samp_profile *profile;
    size_t count;       /* at least 1 */
    bool has_spread;    /* there are several, and each one's weights are known */
    bool are_identical; /* they have a spread, and no function has any */
    /* From 0, for runs that repeat each other as an emulator's do, to 1, for runs whose
     * samples fall independently. More runs lessen the sampling error only to this
     * degree. */
    double independence;
    SAMP_ARRAY(struct samp_run_weight) run_weights; /* of all but the first, by run */
    /* By run: the factor that scales the run's weights to the mean count of frames. NULL
     * if runs are not scaled. */
    double *scales;
};

/* Fills zeroed `runs`, whose run weights and scales are for free() whatever happens. */
samp_status samp_runs_make(const samp_profile *profile, struct samp_runs *runs,
                           samp_error *err);

/* Makes the spread that of the time per frame. False when memory runs out. */
bool samp_runs_scale_by_frames(struct samp_runs *runs,
                               const struct samp_game_frames *frames);

/* What a profile's stacks are added up to. */
struct samp_items {
    size_t count;
    const uint32_t *of_node;      /* by the profile's node; SAMP_NONE for none */
    const struct samp_node *tree; /* by item, if items include their children; or NULL */
    bool with_callers; /* a stack counts once for the item of each node on it */
};

/* For each item, the sum of the squares of its weights in the runs. For free(); NULL when
 * memory runs out. */
double *samp_runs_squares(const struct samp_runs *runs, struct samp_items items);

/* The variance of something's weight from run to run, given the sum of those weights and
 * of their squares. 0 unless the runs have a spread. */
double samp_runs_variance(const struct samp_runs *runs, double sum, double squares);

#endif
