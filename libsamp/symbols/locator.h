/* From run-time addresses in a stream of blocks to image addresses that symbols can name.
 * This is where the file's knowledge (what is loaded and resident) meets the linker's
 * (which section owns an address). */
#ifndef SAMP_SYMBOLS_LOCATOR_H
#define SAMP_SYMBOLS_LOCATOR_H

#include "smp/overlay.h"
#include "symbols/naming.h"
#include "symbols/search.h"

/* One image, however often it was loaded. */
struct samp_located_image {
    const struct samp_loaded *loaded; /* its first load */
    SAMP_ARRAY(struct samp_base) bases;
    struct samp_symbols symbols;
    bool is_main, is_searched;
    bool is_idle; /* it is known that no sample will be in it */
    bool is_used; /* an address was resolved to it */
};

struct samp_locator {
    struct samp_search search;
    const struct samp_space *space;

    SAMP_ARRAY(struct samp_located_image) images;
    samp_indexes image_of_load;
    struct samp_hash image_by_identity;

    /* For samp_locator_judge_builds() */
    struct samp_hash judged_addresses;
    size_t judged_samples;
};

/* Prepares a zeroed locator, which must be freed whatever happens. */
samp_status samp_locator_start(struct samp_locator *locator,
                               const struct samp_space *space, const char *input_path,
                               const samp_options *options, struct samp_pool *strings,
                               samp_error *err);

/* After each change of the space. */
samp_status samp_locator_follow(struct samp_locator *locator, samp_error *err);

/* Loads an image's symbols, unless that has been done. */
samp_status samp_locator_load(struct samp_locator *locator, uint32_t image,
                              samp_error *err);

/* The image's symbols get loaded, and what they lack is looked for in its code. */
samp_status samp_locator_resolve(struct samp_locator *locator,
                                 const struct samp_overlays *overlays,
                                 samp_address address,
                                 struct samp_image_address *resolved, samp_error *err);

/* Lets samples count towards the verdict on their images' builds. Pass all samples,
 * packed as for samp_packed_at(), before anything else is done with them. Only the first
 * ones of a recording are looked at. */
samp_status samp_locator_judge_builds(struct samp_locator *locator,
                                      const struct samp_overlays *overlays,
                                      const uint8_t *packed, size_t count,
                                      samp_error *err);

void samp_locator_free(struct samp_locator *locator);

#endif
