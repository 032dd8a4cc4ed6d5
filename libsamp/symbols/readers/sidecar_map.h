/* The sidecar map: a map in wlink's style that is written beside a converted profile, to
 * carry the names that its format has no place for. It has one part for each image, and
 * names stand in it exactly as they are shown. Its stamp ties it to the profile. */
#ifndef SAMP_SYMBOLS_READERS_SIDECAR_MAP_H
#define SAMP_SYMBOLS_READERS_SIDECAR_MAP_H

#include "base/folders.h"
#include "symbols/readers/readers.h"

#define SAMP_SIDECAR_MAP_TITLE                                                           \
    "Map written by libsamp, in the style of Open Watcom Linker Version 2.0"
#define SAMP_SIDECAR_MAP_STAMP "Image time stamp:"
#define SAMP_SIDECAR_MAP_OF_DATA_SET "Written for a kProfiler data set"

/* The map of game.smp is game.map or, where that name serves another file, game.smp.map.
 */
enum samp_sidecar_name {
    SAMP_SIDECAR_BY_STEM,
    SAMP_SIDECAR_BY_FULL_NAME
};

/* What is known of a profile's sidecar map. The texts live as long as the `folders` that
 * the map was looked for in. */
struct samp_sidecar_map {
    const char *own_path; /* where it belongs; NULL if the profile can have none */
    const char *taken;    /* the file that is there, in any letter case, or NULL */
    bool is_there;        /* that file is a sidecar map */
    bool of_data_set;     /* and not of a sample file */
    uint32_t stamp;
};

/* Looks at one path beside the profile at `path`, which is NULL for a pipe. */
samp_status samp_sidecar_map_examine(struct samp_folders *folders, const char *path,
                                     enum samp_sidecar_name name,
                                     const samp_options *options,
                                     struct samp_sidecar_map *map, samp_error *err);

/* Stores the path of the profile's own map, or NULL. A map outlives its profile when a
 * new recording takes that name, and then the stamps differ. */
samp_status samp_sidecar_map_find(struct samp_folders *folders, const char *path,
                                  uint32_t stamp, const samp_options *options,
                                  const char **found, samp_error *err);

#endif
