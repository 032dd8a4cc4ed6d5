/* Where the weight is among addresses that have no name. */
#ifndef SAMP_ANALYSIS_HOT_RANGES_H
#define SAMP_ANALYSIS_HOT_RANGES_H

#include "profile/profile.h"

/* Sampled addresses that lie close together in one segment. */
struct samp_hot_range {
    uint32_t image;
    struct samp_link_address first;
    uint32_t last; /* the offset of the last of them */
    uint64_t self;
    const char *name; /* of the first */
};

typedef SAMP_ARRAY(struct samp_hot_range) samp_hot_ranges;

/* Fills zeroed `ranges`, hottest first. They are for free(), whatever happens. */
samp_status samp_hot_ranges_make(const samp_profile *profile, samp_hot_ranges *ranges,
                                 samp_error *err);

#endif
