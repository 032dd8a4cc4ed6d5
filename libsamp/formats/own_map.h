/* The wlink-style map that carries a converted sample file's names. */
#ifndef SAMP_FORMATS_OWN_MAP_H
#define SAMP_FORMATS_OWN_MAP_H

#include "base/output.h"
#include "formats/regions.h"

/* For a copy of a converted sample file: copies the map at `path` along with it. */
samp_status samp_copy_own_map(const char *path, samp_output *output,
                              const samp_options *options, samp_error *err);

/* Writes the map beside `output`, to be committed with it. *stamp is a checksum of the
 * map, to be used as every image's time stamp: it ties the two files together, and keeps
 * smpmerge from taking different conversions for one build. SAMP_E_CONFLICT if that would
 * replace a map which is not one of ours. */
samp_status samp_write_own_map(const samp_profile *profile,
                               const struct samp_regions *regions, samp_output *output,
                               const samp_options *options, uint32_t *stamp,
                               samp_error *err);

#endif
