/* What was hot when, and how often each overlay section was loaded. */
#ifndef SAMP_ANALYSIS_TIMELINE_H
#define SAMP_ANALYSIS_TIMELINE_H

#include "analysis/frames.h"

struct samp_phase {
    uint64_t start, end;
    const char *name;
    uint64_t weight;
    size_t frames, slow_frames; /* whose middle is in it */
    uint64_t worst_frame;
};

struct samp_heat {
    uint32_t phase, function;
    uint64_t weight;
};

struct samp_section_use {
    uint64_t loads, returns, weight;
    const char *module; /* of a function sampled in it, or empty */
    size_t section;
};

/* Zero one, and set the first three fields. */
struct samp_timeline {
    unsigned slices; /* equal phases; for 0, those between marks if there are any */
    unsigned limit;  /* of heats in each phase; 0 for none */
    const samp_options *options; /* for finding frames; may be NULL */
    SAMP_ARRAY(struct samp_phase) phases;
    SAMP_ARRAY(struct samp_heat) heats;           /* by phase, hottest first */
    SAMP_ARRAY(struct samp_section_use) overlays; /* the sections that were loaded */
};

/* Where slice `index` starts, of `slices` equal ones; after the last, where that ends. */
static inline uint64_t samp_slice_edge(uint64_t start, uint64_t length, uint64_t slices,
                                       uint64_t index)
{
    /* In two steps, since length * index could overflow. */
    return start + length / slices * index + length % slices * index / slices;
}

/* Marks that come in every frame start no phases of their own. Goes through the samples
 * once. The timeline must be freed whatever happens. */
samp_status samp_timeline_make(const samp_profile *profile,
                               struct samp_timeline *timeline, samp_error *err);
void samp_timeline_free(struct samp_timeline *timeline);

#endif
