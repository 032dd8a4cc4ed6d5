/* Giving a profile's locations addresses again, for the formats that have nothing else.
 * A region is one segment, or overlay section, of one image. */
#ifndef SAMP_FORMATS_COMMON_ADDRESS_LAYOUT_H
#define SAMP_FORMATS_COMMON_ADDRESS_LAYOUT_H

#include "profile/profile.h"

struct samp_region {
    uint64_t base;
    uint64_t size; /* up to the last location in it, and a little more */
    uint32_t image;
    uint16_t segment, section;
};

struct samp_layout {
    const samp_profile *profile;
    unsigned flags;
    SAMP_ARRAY(struct samp_region) regions; /* by image, then section, then segment */
    struct samp_hash index;
    uint64_t top; /* where the highest one ends */
    /* Made up for a profile without links: by function, and from there by location. */
    struct samp_link_address *entries;
    uint32_t *offsets;
    samp_texts paths; /* by image; empty unless the writer has had to change them */
};

enum {
    SAMP_LAYOUT_NARROW = 1,      /* all below 4 GiB */
    SAMP_LAYOUT_ONLY_ENTRIES = 2 /* regions need reach no further than those */
};

/* Lays the regions out in one flat space, where they were at run time as far as that is
 * known and they do not overlap. `layout` starts zeroed and must be freed. */
samp_status samp_layout_make(const samp_profile *profile, unsigned flags,
                             struct samp_layout *layout, samp_error *err);

/* The link address of a function's entry, that of a location, and an image. They are the
 * profile's own, or made-up ones if the profile has no link addresses. */
struct samp_link_address samp_layout_entry(const struct samp_layout *layout,
                                           uint32_t function);
struct samp_link_address samp_layout_link(const struct samp_layout *layout,
                                          uint32_t location);
struct samp_profile_image samp_layout_image(const struct samp_layout *layout,
                                            uint32_t image);

/* The recorded path of an image, or the program's if it has none. */
const char *samp_layout_path(const struct samp_layout *layout, uint32_t image);

struct samp_region *samp_layout_region(const struct samp_layout *layout, uint32_t image,
                                       struct samp_link_address link);

void samp_layout_free(struct samp_layout *layout);

#endif
