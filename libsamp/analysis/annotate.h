/* A function's source with the samples of each line, or else its hot addresses. */
#ifndef SAMP_ANALYSIS_ANNOTATE_H
#define SAMP_ANALYSIS_ANNOTATE_H

#include "profile/profile.h"

/* A line of source, or an address. */
struct samp_annotation {
    uint32_t function, line;
    uint64_t self, total;
    const char *file;
    const char *source;                   /* NULL for an address */
    const struct samp_location *location; /* NULL for a line */
};

typedef SAMP_ARRAY(struct samp_annotation) samp_annotations;

/* Fills zeroed `rows` for the options "function" and "source". The caller frees the
 * array, even after a failure. The texts go into `strings`, whose `failed` is set if
 * memory runs out. */
samp_status samp_annotate(const samp_profile *profile, const samp_options *options,
                          samp_annotations *rows, struct samp_pool *strings,
                          samp_error *err);

#endif
