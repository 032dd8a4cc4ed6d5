/* Reading a converted sample file in the unit of its source. */
#ifndef SAMP_FORMATS_SMP_WEIGHTS_H
#define SAMP_FORMATS_SMP_WEIGHTS_H

#include "profile/profile.h"

/* Call this at the WEIGHTS block, before any sample. */
void samp_weights_prepare(samp_profile *profile, const samp_weights_body *weights);

/* Turns all the samples that were read back into what they stand for. */
samp_status samp_weights_restore(samp_profile *profile, const samp_weights_body *weights,
                                 const samp_options *options, samp_error *err);

/* Whether a sample file has a WEIGHTS block. Damage is left for the job to report. */
samp_status samp_weights_exist(samp_input *input, bool *found, samp_error *err);

#endif
