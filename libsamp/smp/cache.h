/* Remembering what run-time addresses stand for, for the loops that run once for each
 * sample. One window of the address space, where nearly all samples are, has a plain
 * table, which can take a whole function at once and is read without probing. The rest go
 * into a hash table. A zeroed cache is empty. */
#ifndef SAMP_SMP_CACHE_H
#define SAMP_SMP_CACHE_H

#include "base/hash.h"
#include "smp/margins.h"

/* Each cell stands for 1 << shift addresses, and is filled only if they all have one
 * value. Wider cells make a smaller table, but leave more addresses to the hash table. */
struct samp_window {
    uint64_t start; /* an address's key */
    size_t size;    /* in cells; 0 until the window has a place */
    unsigned shift;
    uint16_t *cells; /* each a value plus one, or 0 */
};

/* The shift that was measured to be quickest for whole functions. */
#define SAMP_WIDE_CELLS 2

struct samp_filled {
    size_t start, end;
};

struct samp_cache {
    struct samp_window window;
    struct samp_hash others;
    /* What was entered in the window, so that clearing costs no more than filling did. */
    SAMP_ARRAY(struct samp_filled) filled;
};

/* The value plus one, or 0 if the window does not have it. */
static inline uint32_t samp_window_glance(const struct samp_window *window, uint64_t key)
{
    uint64_t cell = (key - window->start) >> window->shift;

    return cell < window->size ? window->cells[cell] : 0;
}

/* The value for an address's key, or SAMP_NONE. */
static inline uint32_t samp_cache_get(const struct samp_cache *cache, uint64_t key)
{
    uint32_t found = samp_window_glance(&cache->window, key);

    return found ? found - 1 : samp_hash_get(&cache->others, key);
}

/* Puts the window round `key`, unless it has a place. False when memory runs out. */
bool samp_cache_place(struct samp_cache *cache, uint64_t key, unsigned shift);

/* In the window, the value is entered for the margins too. False when memory runs out. */
bool samp_cache_add(struct samp_cache *cache, uint64_t key, struct samp_margins margins,
                    uint32_t value);

void samp_cache_clear(struct samp_cache *cache);
void samp_cache_free(struct samp_cache *cache);

#endif
