/* Reading a sample file into a profile: smp_import.c follows the blocks and counts
 * samples, and smp_import_stacks.c follows the call stacks. */
#ifndef SAMP_FORMATS_SMP_IMPORT_H
#define SAMP_FORMATS_SMP_IMPORT_H

#include "base/cache.h"
#include "formats/places.h"
#include "profile/calls.h"
#include "smp/reader.h"

struct samp_recorded_frame {
    samp_address address;
    uint32_t resolved; /* its node or, if only totals are kept, its function */
};

struct samp_recorded_stack {
    SAMP_ARRAY(struct samp_recorded_frame) frames; /* outermost first */
    size_t resolved; /* how many have been seen as callers */
};

struct samp_importer {
    samp_profile *profile;
    const samp_options *options;
    struct samp_locator locator;
    struct samp_overlays overlays;
    struct samp_call_tracker *calls; /* NULL unless wanted */
    samp_indexes image_of;           /* from the locator's images to the profile's */
    uint64_t tick;
    uint64_t stated_ticks, end_tick;

    /* Both are emptied when an image is loaded. */
    struct samp_cache locations;        /* by address */
    struct samp_hash overlay_locations; /* by place, as an address has no fixed meaning */

    SAMP_ARRAY(struct samp_recorded_stack) stacks; /* by thread */
    samp_indexes as_caller; /* by function: how often it is one in the current stack */

    /* Samples are counted first, and go into the tree when the thread changes. */
    SAMP_ARRAY(uint64_t) counts; /* by location plus one; the first stays 0 */
    samp_indexes counted;        /* the locations whose count is not 0 */
    uint32_t counted_root;
    uint32_t sampled[SAMP_MAX_ADDRESSES]; /* the locations of a block's samples */
};

/* For an address that is not in `locations`, as things are at `tick`. */
samp_status samp_importer_resolve(struct samp_importer *importer, samp_address address,
                                  uint32_t *location, samp_error *err);

/* Adds samples that have stacks to the tree. */
samp_status samp_importer_add_stacks(struct samp_importer *importer,
                                     const struct samp_step *step, uint32_t thread,
                                     samp_error *err);

/* Adds their stacks to profile->in_callees instead, and leaves their locations in
 * `sampled`. */
samp_status samp_importer_add_totals(struct samp_importer *importer,
                                     const struct samp_step *step, uint32_t thread,
                                     samp_error *err);

#endif
