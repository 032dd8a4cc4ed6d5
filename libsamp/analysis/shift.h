/* Which line of one build is which line of another. */
#ifndef SAMP_ANALYSIS_SHIFT_H
#define SAMP_ANALYSIS_SHIFT_H

#include "analysis/diff.h"

/* Sets the `lines` of zeroed `rows`, before they are filled, so that a line is compared
 * only with what it was in the base. Says so where the source has shifted. */
samp_status samp_align_lines(const struct samp_diff *diff,
                             const struct samp_changes *functions,
                             const samp_options *options, struct samp_changes *rows,
                             samp_error *err);

#endif
