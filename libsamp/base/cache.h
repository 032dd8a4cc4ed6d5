/* From 48-bit addresses to small numbers, for the loops that run once for each sample.
 * It takes half of a samp_hash's memory, so that a program's addresses fit
 * into the processor's cache. A zeroed one is empty. */
#ifndef SAMP_BASE_CACHE_H
#define SAMP_BASE_CACHE_H

#include "base/hash.h"

#define SAMP_CACHE_KEY_BITS 48

struct samp_cache {
    uint64_t *slots; /* (value + 1) << 48 | key; 0 is free */
    size_t count, capacity;
    struct samp_hash overflow; /* for values that need more than 16 bits */
};

static inline size_t samp_cache_home(const struct samp_cache *cache, uint64_t key)
{
    return (size_t)((key * 0x9E3779B97F4A7C15U >> 32) * cache->capacity >> 32);
}

/* The value under `key`, or SAMP_NONE. */
static inline uint32_t samp_cache_get(const struct samp_cache *cache, uint64_t key)
{
    if (!cache->capacity)
        return samp_hash_get(&cache->overflow, key);
    for (size_t i = samp_cache_home(cache, key);; i = (i + 1) & (cache->capacity - 1)) {
        uint64_t slot = cache->slots[i];

        if ((slot ^ key) << (64 - SAMP_CACHE_KEY_BITS) == 0 && slot)
            return (uint32_t)(slot >> SAMP_CACHE_KEY_BITS) - 1;
        if (!slot)
            return samp_hash_get(&cache->overflow, key);
    }
}

/* Says that `key` will be looked up about SAMP_CACHE_LEAD look-ups from now. */
enum {
    SAMP_CACHE_LEAD = 16
};

static inline void samp_cache_expect(const struct samp_cache *cache, uint64_t key)
{
    if (cache->capacity)
        __builtin_prefetch(&cache->slots[samp_cache_home(cache, key)]);
}

/* `key` must be new. False when memory runs out. */
bool samp_cache_add(struct samp_cache *cache, uint64_t key, uint32_t value);

/* Leaves the cache empty and usable. */
void samp_cache_free(struct samp_cache *cache);

#endif
