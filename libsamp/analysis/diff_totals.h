/* Comparing inclusive times. */
#ifndef SAMP_ANALYSIS_DIFF_TOTALS_H
#define SAMP_ANALYSIS_DIFF_TOTALS_H

#include "analysis/diff.h"

/* As samp_diff_changes(), but each change includes its callees. SAMP_E_NO_DATA if only
 * one side has such totals. Warns of cut stacks. `by` is any grouping but threads. */
samp_status samp_diff_totals(const struct samp_diff *diff, enum samp_grouping by,
                             const samp_options *options, struct samp_changes *changes,
                             samp_error *err);

#endif
