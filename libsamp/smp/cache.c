/* Filling the cache of addresses. */
#include "smp/cache.h"

#include "base/number.h"

enum {
    /* In cells. Only its pages that have code with samples come to take memory. */
    WINDOW_SIZE = 2 << 20,
    /* A function's size can be far too large, as when it runs on to a distant symbol. */
    WIDEST_MARGIN = 256
};

bool samp_cache_place(struct samp_cache *cache, uint64_t key, unsigned shift)
{
    struct samp_window *window = &cache->window;

    if (window->size)
        return true;
    if (!window->cells && !(window->cells = calloc(WINDOW_SIZE, sizeof *window->cells)))
        return false;
    window->start = key - SAMP_MIN(key, (uint64_t)WINDOW_SIZE / 2 << shift);
    window->size = WINDOW_SIZE;
    window->shift = shift;
    return true;
}

/* Enters the cells that lie wholly within the margins of the window's byte `offset`. */
static bool fill(struct samp_cache *cache, uint64_t offset, struct samp_margins margins,
                 uint16_t entry)
{
    const struct samp_window *window = &cache->window;

    margins = samp_narrower(margins, (struct samp_margins){WIDEST_MARGIN, WIDEST_MARGIN});
    samp_narrow(&margins, offset, 0);
    samp_narrow(&margins, offset, window->size << window->shift);
    struct samp_filled filled = {
        (size_t)(samp_align_up(offset - margins.below, 1U << window->shift) >>
                 window->shift),
        (size_t)((offset + margins.above + 1) >> window->shift)};

    if (!SAMP_PUSH(&cache->filled, filled))
        return false;
    for (size_t i = filled.start; i < filled.end; i++)
        window->cells[i] = entry;
    return true;
}

bool samp_cache_add(struct samp_cache *cache, uint64_t key, struct samp_margins margins,
                    uint32_t value)
{
    const struct samp_window *window = &cache->window;
    uint64_t offset = key - window->start;

    if (offset >> window->shift < window->size && value < UINT16_MAX &&
        !fill(cache, offset, margins, (uint16_t)(value + 1)))
        return false;
    return samp_window_glance(window, key) || samp_hash_put(&cache->others, key, value);
}

void samp_cache_clear(struct samp_cache *cache)
{
    for (size_t i = 0; i < cache->filled.count; i++)
        for (size_t k = cache->filled.at[i].start; k < cache->filled.at[i].end; k++)
            cache->window.cells[k] = 0;
    cache->filled.count = cache->window.size = 0;
    samp_hash_free(&cache->others);
}

void samp_cache_free(struct samp_cache *cache)
{
    free(cache->window.cells);
    samp_hash_free(&cache->others);
    free(cache->filled.at);
}
