/* Turning addresses in images into the profile's locations, for the formats whose names
 * come from symbol files. */
#ifndef SAMP_FORMATS_COMMON_IMPORT_SYMBOLS_H
#define SAMP_FORMATS_COMMON_IMPORT_SYMBOLS_H

#include "profile/profile.h"
#include "symbols/naming.h"
#include "symbols/search.h"

/* The location for an address, whose image is the profile's and has `symbols`. */
samp_status samp_location_for_address(samp_profile *profile,
                                      const struct samp_image_address *resolved,
                                      const struct samp_symbols *symbols,
                                      uint64_t address, uint32_t *location,
                                      samp_error *err);

/* Moves symbols into the profile's image, and tells the user what they lack. */
void samp_adopt_symbols(samp_profile *profile, uint32_t image,
                        struct samp_symbols *symbols, bool is_used,
                        const samp_options *options);

/* Finds and adopts the symbols of an image whose path and bases are all that is known.
 * `map_stamp` is that of its sidecar map, or 0. */
samp_status samp_load_image_symbols(samp_profile *profile, uint32_t image,
                                    uint32_t map_stamp, struct samp_search *search,
                                    samp_error *err);

#endif
