/* From run-time addresses to what the images' code says of them, with a cache of fixed
 * size. */
#ifndef SAMP_UNWIND_SITES_H
#define SAMP_UNWIND_SITES_H

#include "symbols/locator.h"
#include "unwind/points.h"

/* An image as the unwinder knows it. */
struct samp_unwind_image {
    const struct samp_image_code *code; /* NULL if the executable was not found */
    struct samp_routines routines;
    bool is_surveyed;
    bool is_program;
};

static inline bool samp_can_unwind(const struct samp_unwind_image *image)
{
    return image->is_surveyed && image->code->verdict != SAMP_OTHER_BUILD;
}

struct samp_site {
    const struct samp_unwind_image *image; /* NULL where no code is at hand */
    uint64_t key;
    struct samp_point point;
    bool is_root; /* in main, or in start-up code */
};

enum samp_site_role {
    SAMP_AS_SAMPLE = 1,
    SAMP_AS_INTERRUPTED,
    SAMP_AS_RETURN
};

/* Zero one, and set `locator`. */
struct samp_sites {
    struct samp_locator *locator;
    SAMP_ARRAY(struct samp_unwind_image *)
        images; /* as the locator's; NULL until needed */
    struct samp_known_site *cache;
    uint32_t era;
};

samp_status samp_find_site(struct samp_sites *sites, samp_address address,
                           enum samp_site_role role, struct samp_site *site,
                           samp_error *err);

/* The code of the program, usable or not; NULL if there is no program. */
samp_status samp_program_code(struct samp_sites *sites,
                              const struct samp_unwind_image **code, samp_error *err);

/* After each change of the space. */
static inline void samp_sites_forget(struct samp_sites *sites)
{
    sites->era++;
}

void samp_sites_free(struct samp_sites *sites);

#endif
