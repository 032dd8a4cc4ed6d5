/* Telling a program's own functions from those of libraries and the system. */
#ifndef SAMP_ANALYSIS_LIBRARY_H
#define SAMP_ANALYSIS_LIBRARY_H

#include "profile/profile.h"

/* Whether the function is a library's, by the library that a map says it was linked from.
 * Without a map this is a guess, in which a name such as `read` or `delay` is not enough,
 * as programs use those too. */
bool samp_is_library_function(const samp_profile *profile,
                              const struct samp_function *function);

#endif
