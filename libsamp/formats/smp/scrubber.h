/* Clears the local variables from the stacks of earlier 16-bit recordings. */
#ifndef SAMP_FORMATS_SMP_SCRUBBER_H
#define SAMP_FORMATS_SMP_SCRUBBER_H

#include "smp/scrubbing.h"

extern const struct samp_scrubbing samp_scrubbing_by_unwinding;

#endif
