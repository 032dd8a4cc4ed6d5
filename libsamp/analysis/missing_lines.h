/* Telling the user how to get the line numbers that a function lacks. */
#ifndef SAMP_ANALYSIS_MISSING_LINES_H
#define SAMP_ANALYSIS_MISSING_LINES_H

#include "analysis/ranking.h"

/* The options that give lines to a function, or with NULL to a whole program. */
const char *samp_advice_on_lines(const struct samp_function *function);

/* For a ranking by line: says so if the profile has lines, but none for a hot routine of
 * the program's own that may be assembly. */
void samp_note_missing_lines(const samp_profile *profile,
                             const struct samp_ranking *ranking,
                             const samp_options *options);

#endif
