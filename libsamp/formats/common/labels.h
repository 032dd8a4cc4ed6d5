/* Giving different things different names in an output, even where the format's rules for
 * characters have made their names the same. */
#ifndef SAMP_FORMATS_COMMON_LABELS_H
#define SAMP_FORMATS_COMMON_LABELS_H

#include "profile/profile.h"

/* Zero one, and set `strings`; a failure to allocate sticks there. */
struct samp_labels {
    struct samp_pool *strings;
    struct samp_hash owner_of;    /* by label */
    struct samp_hash label_of;    /* by owner */
    struct samp_hash last_number; /* by wanted label */
};

/* The label of `owner`: the interned `wanted`, or "wanted #2" if another has that. */
const char *samp_label(struct samp_labels *labels, uint32_t owner, const char *wanted);

void samp_labels_free(struct samp_labels *labels);

/* Returns a name as the format can hold it, interned. */
typedef const char *samp_clean_fn(struct samp_pool *strings, const char *name);

/* A distinct label for each function, in `strings`, for formats that know functions by
 * name alone. Functions of one name become "name [module]". `clean` may be NULL. With
 * `files`, which are the profile's texts by function, names need only differ within a
 * file. For free(); NULL when memory runs out. */
const char **samp_function_labels(const samp_profile *profile, struct samp_pool *strings,
                                  samp_clean_fn *clean, const char *const *files);

/* What viewers should call a thread. */
const char *samp_thread_label(const samp_profile *profile, struct samp_pool *strings,
                              const struct samp_thread *thread);

#endif
