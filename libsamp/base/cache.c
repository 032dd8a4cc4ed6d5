/* Linear probing, with lower values nearer their home slot. Values are handed out in
 * order of arrival and hot addresses arrive early, so those are found at the first try.
 */
#include "base/cache.h"

enum {
    MOST_KEYS = 1 << 20
};

static void insert(struct samp_cache *cache, uint64_t entry)
{
    size_t i = samp_cache_home(cache, entry & ~(uint64_t)UINT16_MAX);

    for (; cache->slots[i]; i = (i + 1) & (cache->capacity - 1)) {
        uint64_t resident = cache->slots[i];

        if ((uint16_t)entry < (uint16_t)resident) {
            cache->slots[i] = entry;
            entry = resident;
        }
    }
    cache->slots[i] = entry;
}

static bool grow(struct samp_cache *cache)
{
    struct samp_cache old = *cache;
    size_t capacity = old.capacity ? old.capacity * 2 : 64;
    uint64_t *slots = calloc(capacity, sizeof *slots);

    if (!slots)
        return false;
    cache->slots = slots;
    cache->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i])
            insert(cache, old.slots[i]);
    free(old.slots);
    return true;
}

bool samp_cache_add(struct samp_cache *cache, uint64_t key, uint32_t value)
{
    if (value >= UINT16_MAX || cache->count == MOST_KEYS)
        return samp_hash_put(&cache->overflow, key, value);
    if (cache->count >= cache->capacity / 2 && !grow(cache))
        return false;
    insert(cache, key << SAMP_CACHE_VALUE_BITS | (value + 1));
    cache->count++;
    return true;
}

void samp_cache_free(struct samp_cache *cache)
{
    free(cache->slots);
    samp_hash_free(&cache->overflow);
    *cache = (struct samp_cache){0};
}
