/* Where the weight is, and advice where it is due. */
#ifndef SAMP_ANALYSIS_SUMMARY_H
#define SAMP_ANALYSIS_SUMMARY_H

#include "analysis/cut_stacks.h"
#include "analysis/ranking.h"

struct samp_image_use {
    uint64_t weight;
    const struct samp_profile_image *image;
};

struct samp_advice {
    const char *topic, *text;
};

struct samp_summary {
    SAMP_ARRAY(struct samp_image_use) images; /* heaviest first */
    SAMP_ARRAY(struct samp_advice) advice;
    struct samp_thread_uses threads;
    struct samp_cut_stacks cuts;
    uint64_t waiting;
};

/* Fills a zeroed summary; `sort` is for its threads. The texts go into `strings`, whose
 * `failed` is set on any failure. */
void samp_summary_make(const samp_profile *profile, enum samp_sort_key sort,
                       struct samp_summary *summary, struct samp_pool *strings);
void samp_summary_free(struct samp_summary *summary);

#endif
