/* Finding images that are listed after their samples. NetWare's sampler lists them at the
 * end of the file, although they were loaded from the start. */
#ifndef SAMP_SMP_LATE_LOADS_H
#define SAMP_SMP_LATE_LOADS_H

#include "smp/space.h"

/* Opens a reader. If the file has samples before its first image, this first reads it
 * through, and puts all its images into the empty `space`. */
samp_status samp_read_late_loads(samp_input *input, const samp_options *options,
                                 struct samp_space *space, samp_reader **reader,
                                 samp_error *err);

#endif
