/* Merging sample files takes three steps: survey.c learns what the runs hold, place.c
 * gives every image addresses of its own, and write.c writes the runs out. */
#ifndef SAMP_SMP_MERGE_MERGE_H
#define SAMP_SMP_MERGE_MERGE_H

#include "smp/builds.h"
#include "smp/merge/stretch.h"
#include "smp/player.h"
#include "smp/scrubbing.h"

/* One ADDR_MAP pair of the merged file. */
struct samp_merged_section {
    samp_address_pair pair;
    uint64_t extent; /* one past the highest offset in use, once measured */
};

struct samp_merged_image {
    samp_load_body load; /* its overlay table is a link address */
    bool has_overlays;
    enum samp_addressing addressing;
    const char *source;
    SAMP_ARRAY(struct samp_merged_section) sections;
};

/* One of the files to merge. */
struct samp_merge_input {
    samp_input *input;
    uint64_t id;
    samp_run_list runs; /* more than one if it is a merged file itself */
    uint32_t rate;
    uint64_t periods, samples;
    uint16_t first_thread;

    samp_indexes images;  /* the merged image for each of its own */
    size_t section_count; /* how many merged sections it has too */
    bool differs;         /* its addresses do not mean the same in the merged file */
};

struct samp_merge {
    const samp_options *options;
    samp_options quiet; /* for passes after the first, which would repeat its notes */
    const struct samp_scrubbing *scrubbing;
    struct samp_merge_input *inputs;
    size_t input_count, run_count;
    uint32_t rate;
    struct samp_stretcher stretcher;
    struct samp_builds builds;
    SAMP_ARRAY(struct samp_merged_image) images; /* by build number */
    struct samp_hash sections;                   /* by image and link address */
    uint32_t main_image;                         /* of the first run that has one */
    struct samp_pool paths;
    size_t section_count;
    bool has_main;
    bool may_collide; /* images might claim the same addresses */
};

samp_status samp_merge_survey(struct samp_merge *merge, samp_error *err);
samp_status samp_merge_place(struct samp_merge *merge, samp_error *err);
samp_status samp_merge_write(struct samp_merge *merge, samp_output *output,
                             samp_error *err);

/* The merged section for a mapped address in an image of `in`; NULL if the input has
 * changed since the survey. */
struct samp_merged_section *samp_merged_section(const struct samp_merge *merge,
                                                const struct samp_merge_input *in,
                                                const struct samp_mapped_address *mapped);

#endif
