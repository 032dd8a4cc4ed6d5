/* Deciding which images, in several recordings, are one and the same. An image is known
 * by its base name, in any letter case, and its time stamp. A zeroed list is empty. */
#ifndef SAMP_SMP_BUILDS_H
#define SAMP_SMP_BUILDS_H

#include "base/hash.h"
#include "base/options.h"

struct samp_build {
    uint32_t time_stamp;
    const char *source; /* the input that had it first */
    size_t run;
};

struct samp_builds {
    SAMP_ARRAY(struct samp_build) list;
    bool has_forced; /* another build has been taken for a known one */
    struct samp_pool names;
    struct samp_hash by_name, by_name_and_stamp;
};

/* The number of the image at `path` in input number `run`, which is called `source`. It
 * is the former list.count if the image is new. Another build of a known image is
 * SAMP_E_CONFLICT, unless the options say to force it. */
samp_status samp_builds_find(struct samp_builds *builds, const char *path,
                             uint32_t time_stamp, size_t run, const char *source,
                             const samp_options *options, uint32_t *index,
                             samp_error *err);

void samp_builds_free(struct samp_builds *builds);

#endif
