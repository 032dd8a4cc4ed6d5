/* Matching names against a pprof file's patterns, with the system's regcomp(). */
#ifndef SAMP_FORMATS_PPROF_PATTERN_H
#define SAMP_FORMATS_PPROF_PATTERN_H

#include "base/error.h"
#include "base/span.h"

/* NULL matches nothing. */
struct samp_pattern;

/* Fails as samp_re2_to_posix() does, or with SAMP_E_UNSUPPORTED on a system without
 * regcomp(). Then *out is NULL. */
samp_status samp_pattern_compile(struct samp_span re2, struct samp_pattern **out);

/* Whether all of `name` matches. */
samp_status samp_pattern_match(struct samp_pattern *pattern, struct samp_span name,
                               bool *matches, samp_error *err);

void samp_pattern_free(struct samp_pattern *pattern);

#endif
