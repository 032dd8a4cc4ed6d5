/* The runs of a program that a file or a profile adds up. */
#ifndef SAMP_BASE_RUN_LIST_H
#define SAMP_BASE_RUN_LIST_H

#include "base/array.h"
#include "base/error.h"

#include <samp/smp.h>

enum samp_run_state {
    SAMP_RUN_EMPTY,
    SAMP_RUN_SAMPLED, /* whatever the filters by function, thread or frame have left */
    SAMP_RUN_CUT_OFF  /* it lies outside the time that a view keeps */
};

/* Times and `lost` are in the units of the weights.
 *
 * A pool is several runs whose samples cannot be told apart, as in a format that keeps
 * only sums. Its runs all have one `start`, and all but the first are `is_pooled`. */
struct samp_run {
    uint64_t start;   /* it ends where the next one starts, which may be at once */
    uint64_t skipped; /* the time that a view has cut out before what is at `start` */
    uint64_t id;      /* of the file that a merge took it from; 0 if unknown */
    uint64_t lost;    /* samples that the recorder had to drop */
    /* The same as a share of the samples in its file, which needs no unit. */
    uint32_t lost_per_mille;
    /* What a conversion could not keep of it, or 0: how many frames it had, and the share
     * of its samples that waited. Runs that were converted together each have the mean.
     */
    uint32_t former_frames, former_waiting_per_mille;
    /* The samples that only repeat a look, and the pairs that come from the same look. */
    uint64_t repeats, repeat_pairs;
    /* What repeats add to the variance of a count of samples, as a multiple of it. This
     * holds for any part of the samples, so a view need not change it. */
    double repeat_variance;
    samp_recorder_body recorder; /* zero if unknown */
    samp_exit_body ending;       /* zero if unknown; never SAMP_EXIT_SALVAGED */
    enum samp_run_state state;
    bool has_other_symbols; /* those that named its samples seem to be another build's */
    bool is_pooled;
    bool is_salvaged; /* some reader had to get past damage in its file */
};

/* In the order of time. */
typedef SAMP_ARRAY(struct samp_run) samp_run_list;

struct samp_run_count {
    uint32_t all;
    uint32_t empty; /* those of them that recorded nothing */
};

/* SAMP_E_LIMIT past SAMP_MAX_RUNS. */
samp_status samp_runs_add(samp_run_list *runs, struct samp_run run, samp_error *err);

/* Adds runs of which only the number is known, to one pool with those that it has. */
samp_status samp_runs_add_pool(samp_run_list *runs, struct samp_run_count count,
                               samp_error *err);

/* Makes one pool of all, for a profile that has lost its times. */
void samp_runs_pool(samp_run_list *runs);

/* Whether any share their samples, so that there are no figures for each run. */
bool samp_runs_have_pool(const samp_run_list *runs);

/* Leaves out those that are cut off. */
struct samp_run_count samp_runs_count(const samp_run_list *runs);

/* How many times as much a count of their samples varies as one of independent samples.
 */
double samp_runs_variance_factor(const samp_run_list *runs);

/* The index of the first that is not cut off, or else their number. */
size_t samp_runs_first(const samp_run_list *runs);

/* Tells the runs that there are samples from `time` up to `end`. Which runs of a pool had
 * samples cannot be seen from that, so they stay as they are. */
void samp_runs_hit(samp_run_list *runs, uint64_t time, uint64_t end);

/* Gives those that have no id one made from their file's. With a `file_id` of 0, they
 * stay without. */
void samp_runs_identify(samp_run_list *runs, uint64_t file_id);

#endif
