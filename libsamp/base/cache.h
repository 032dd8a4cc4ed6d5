/* From 48-bit addresses to small numbers, for the loops that run once for each sample.
 * It takes half of a samp_hash's memory, so that a program's addresses fit into the
 * processor's cache. A zeroed one is empty. */
#ifndef SAMP_BASE_CACHE_H
#define SAMP_BASE_CACHE_H

#include "base/hash.h"

#define SAMP_CACHE_VALUE_BITS 16

struct samp_cache {
    uint64_t *slots; /* key << 16 | value + 1; 0 is free */
    size_t count, capacity;
    struct samp_hash overflow; /* for values that need more than 16 bits */
};

/* A tag is a key where it stands in a slot: key << SAMP_CACHE_VALUE_BITS. */
static inline size_t samp_cache_home(const struct samp_cache *cache, uint64_t tag)
{
    return (size_t)((tag * 0x9E3779B97F4BU >> 32) * cache->capacity >> 32);
}

/* The value plus one; 0 if there is none, or only in the overflow. `count` must not be 0.
 */
static inline size_t samp_cache_glance(const struct samp_cache *cache, uint64_t tag)
{
    size_t i = samp_cache_home(cache, tag);
    uint64_t difference = cache->slots[i] ^ tag;

    while (__builtin_expect(difference > UINT16_MAX, 0)) {
        if (difference == tag)
            return 0;
        difference = cache->slots[++i & (cache->capacity - 1)] ^ tag;
    }
    return (size_t)difference;
}

/* The value under `key`, or SAMP_NONE. */
static inline uint32_t samp_cache_get(const struct samp_cache *cache, uint64_t key)
{
    size_t found =
        cache->count ? samp_cache_glance(cache, key << SAMP_CACHE_VALUE_BITS) : 0;

    return found ? (uint32_t)found - 1 : samp_hash_get(&cache->overflow, key);
}

/* Says that `key` will soon be looked up. Unless it is inlined first, gcc takes this for
 * a function without effect and drops it. */
__attribute__((always_inline)) static inline void
samp_cache_expect(const struct samp_cache *cache, uint64_t key)
{
    if (cache->capacity)
        __builtin_prefetch(
            &cache->slots[samp_cache_home(cache, key << SAMP_CACHE_VALUE_BITS)]);
}

/* `key` must be new. False when memory runs out. */
bool samp_cache_add(struct samp_cache *cache, uint64_t key, uint32_t value);

/* Leaves the cache empty and usable. */
void samp_cache_free(struct samp_cache *cache);

#endif
