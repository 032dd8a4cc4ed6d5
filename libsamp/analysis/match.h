/* Matching what the user typed against the functions of a profile. */
#ifndef SAMP_ANALYSIS_MATCH_H
#define SAMP_ANALYSIS_MATCH_H

#include "profile/profile.h"

/* Whether all of `text` matches: * is any run of bytes, and ? any one byte. */
bool samp_glob(struct samp_span pattern, struct samp_span text, bool ignore_case);

enum samp_closeness {
    SAMP_EXACTLY,
    SAMP_AS_GLOB,
    SAMP_IN_PART
};

bool samp_function_matches(struct samp_span pattern, const struct samp_function *function,
                           enum samp_closeness how);

/* A second source of functions, which is asked if no function with samples matches as
 * closely as `how`. `choose` returns whether it found any. Callers that have no such
 * source pass NULL. */
struct samp_fallback {
    bool (*choose)(void *context, struct samp_span pattern, enum samp_closeness how);
    void *context;
};

/* Sets chosen[f] for each function with weight on its stacks that `pattern` matches, and
 * *any if there is one. Alternatives are separated by |. Each is tried on whole names,
 * raw names and MODULE:NAME first, and only then, in any letter case, on parts of names.
 */
samp_status samp_match_functions(const samp_profile *profile, const char *pattern,
                                 const struct samp_fallback *fallback, bool *chosen,
                                 bool *any, samp_error *err);

/* The SAMP_E_NO_DATA for a pattern that matches nothing, with the hottest functions. */
samp_status samp_fail_no_function(const samp_profile *profile, const char *pattern,
                                  samp_error *err);

/* A flag for each function that `pattern` matches, for free(); an error if none does. */
samp_status samp_choose_subjects(const samp_profile *profile, const char *pattern,
                                 const struct samp_fallback *fallback, bool **chosen,
                                 samp_error *err);

#endif
