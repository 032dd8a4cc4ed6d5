/* Giving the samples of a flat profile a caller, while it is being read. */
#ifndef SAMP_PROFILE_ROOT_CALLER_H
#define SAMP_PROFILE_ROOT_CALLER_H

#include "profile/profile.h"

/* Puts all samples so far, none of which has a caller, under `location`. */
samp_status samp_profile_add_root_caller(samp_profile *profile, uint32_t location,
                                         samp_error *err);

#endif
