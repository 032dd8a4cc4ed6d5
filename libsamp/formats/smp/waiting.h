/* Telling which samples are waiting. This is decided while they are read, since the
 * reader's shortcuts may keep neither their addresses nor their callers. */
#ifndef SAMP_FORMATS_SMP_WAITING_H
#define SAMP_FORMATS_SMP_WAITING_H

#include "profile/profile.h"
#include "symbols/image_waits.h"

struct samp_function_waits {
    samp_wait_spans spans;
    bool is_searched;
};

/* A zeroed one is empty. */
struct samp_waiting {
    SAMP_ARRAY(struct samp_image_waits) images;       /* as the profile numbers them */
    SAMP_ARRAY(struct samp_function_waits) functions; /* likewise; may end early */
    samp_indexes twins; /* by location, plus one; see samp_waiting_twin() */
};

/* Searches a function of an image with these symbols, unless that has been done. */
samp_status samp_waiting_search(struct samp_waiting *waiting, const samp_profile *profile,
                                uint32_t function, const struct samp_symbols *symbols,
                                samp_error *err);

static inline bool samp_has_waits(const struct samp_waiting *waiting, uint32_t function)
{
    return function < waiting->functions.count &&
           waiting->functions.at[function].spans.count;
}

/* The part of the function's waits that holds `link_addr`, or NULL. */
const struct samp_wait_span *samp_wait_at(const struct samp_waiting *waiting,
                                          uint32_t function, uint64_t link_addr);

/* Replaces *location by one that is the same, but waiting. */
samp_status samp_waiting_twin(struct samp_waiting *waiting, samp_profile *profile,
                              uint32_t *location, samp_error *err);

void samp_waiting_free(struct samp_waiting *waiting);

#endif
