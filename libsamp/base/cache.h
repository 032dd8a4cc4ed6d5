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

/* As samp_cache_get(), without a look at the overflow. `count` must not be 0. */
static inline uint32_t samp_cache_glance(const struct samp_cache *cache, uint64_t key)
{
    size_t i = samp_cache_home(cache, key);
    uint64_t slot = cache->slots[i];

    while (__builtin_expect((slot ^ key) << (64 - SAMP_CACHE_KEY_BITS) != 0, 0) && slot)
        slot = cache->slots[++i & (cache->capacity - 1)];
    return (uint32_t)(slot >> SAMP_CACHE_KEY_BITS) - 1;
}

/* The value under `key`, or SAMP_NONE. */
static inline uint32_t samp_cache_get(const struct samp_cache *cache, uint64_t key)
{
    uint32_t value = cache->count ? samp_cache_glance(cache, key) : SAMP_NONE;

    return value != SAMP_NONE ? value : samp_hash_get(&cache->overflow, key);
}

/* Says that `key` will be looked up about SAMP_CACHE_LEAD look-ups from now. */
enum {
    SAMP_CACHE_LEAD = 16
};

/* Unless it is inlined first, gcc takes this for a function without effect and drops it.
 */
__attribute__((always_inline)) static inline void
samp_cache_expect(const struct samp_cache *cache, uint64_t key)
{
    if (cache->capacity)
        __builtin_prefetch(&cache->slots[samp_cache_home(cache, key)]);
}

/* `key` must be new. False when memory runs out. */
bool samp_cache_add(struct samp_cache *cache, uint64_t key, uint32_t value);

/* Leaves the cache empty and usable. */
void samp_cache_free(struct samp_cache *cache);

#endif
