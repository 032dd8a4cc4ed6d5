/* Deciding which images, in several recordings, are one and the same. An image is known
 * by its base name, in any letter case, and its checksum; without one, by its time stamp.
 */
#ifndef SAMP_SMP_BUILDS_H
#define SAMP_SMP_BUILDS_H

#include "base/hash.h"
#include "base/options.h"
#include "base/system.h"

/* An image as one input has it. */
struct samp_build {
    const char *path; /* as recorded */
    uint32_t time_stamp;
    uint64_t checksum; /* 0 if unknown, like the time stamp */
    samp_input *input;
    size_t run; /* the number of the input */
};

struct samp_found_program {
    uint64_t checksum;
    struct samp_file_id file;
};

/* Looks for the executable of an input's image. This is a callback because the search
 * belongs to a higher layer. Leaves *found alone if there is none, or if the samples do
 * not fit it. Reads the input. */
typedef samp_status samp_find_program_fn(samp_input *input, const char *path,
                                         const samp_options *options,
                                         struct samp_found_program *found,
                                         samp_error *err);

struct samp_known_build {
    struct samp_build first; /* or the first with a checksum or time stamp */
    bool is_mixed;           /* not every input had the checksum of `first` */
    bool was_looked_for;
    struct samp_found_program program;
};

/* Zero one, and set `find_program`. */
struct samp_builds {
    samp_find_program_fn *find_program;
    SAMP_ARRAY(struct samp_known_build) list;
    bool has_forced; /* another build has been taken for a known one */
    struct samp_pool names;
    struct samp_hash by_name, by_identity;
};

/* The number of an image. It is the former list.count if the image is new. Another build
 * of a known image is SAMP_E_CONFLICT, unless the options say to force it. */
samp_status samp_builds_find(struct samp_builds *builds, const struct samp_build *build,
                             const samp_options *options, uint32_t *index,
                             samp_error *err);

/* The checksum that holds for all inputs with this image, or 0. */
static inline uint64_t samp_builds_checksum(const struct samp_builds *builds,
                                            size_t index)
{
    return builds->list.at[index].is_mixed ? 0 : builds->list.at[index].first.checksum;
}

void samp_builds_free(struct samp_builds *builds);

#endif
