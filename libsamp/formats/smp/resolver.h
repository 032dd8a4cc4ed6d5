/* From a sample file's addresses to the profile's locations. Each is named once; after
 * that it costs a look into the cache, in every kind of address space. */
#ifndef SAMP_FORMATS_SMP_RESOLVER_H
#define SAMP_FORMATS_SMP_RESOLVER_H

#include "formats/smp/waiting.h"
#include "smp/cache.h"
#include "symbols/locator.h"

/* Zero one, and free it whatever happens. */
struct samp_resolver {
    samp_profile *profile;
    struct samp_locator locator;
    struct samp_overlays overlays;
    samp_indexes image_of; /* from the locator's images to the profile's */
    struct samp_cache cache;
    struct samp_waiting waiting;
};

samp_status samp_resolver_start(struct samp_resolver *resolver, samp_profile *profile,
                                const struct samp_space *space, const char *input_path,
                                const samp_options *options, samp_error *err);

/* After each change of the space. */
samp_status samp_resolver_follow_loads(struct samp_resolver *resolver, samp_error *err);

/* For an overlay load or remap, when its time has come. */
samp_status samp_resolver_follow_overlays(struct samp_resolver *resolver,
                                          const samp_block *block, samp_error *err);

/* For an address that the cache does not have. */
samp_status samp_resolve_anew(struct samp_resolver *resolver, uint64_t packed_address,
                              uint32_t *location, samp_error *err);

/* The location of an address, as samp_pack_address() gives it. */
static inline samp_status samp_resolve(struct samp_resolver *resolver,
                                       uint64_t packed_address, uint32_t *location,
                                       samp_error *err)
{
    *location = samp_cache_get(resolver->cache.table, packed_address);
    return *location != SAMP_NONE
               ? SAMP_OK
               : samp_resolve_anew(resolver, packed_address, location, err);
}

/* The same for a record's samples. */
samp_status samp_resolve_packed(struct samp_resolver *resolver, const uint8_t *packed,
                                size_t count, uint32_t *locations, samp_error *err);

/* The part of a function's waits that holds an address, or NULL. */
samp_status samp_resolve_wait(struct samp_resolver *resolver, uint32_t function,
                              samp_address address, const struct samp_wait_span **span,
                              samp_error *err);

/* Puts the program first, and gives each of the profile's images its symbols. */
samp_status samp_resolver_finish(struct samp_resolver *resolver, samp_error *err);

void samp_resolver_free(struct samp_resolver *resolver);

#endif
