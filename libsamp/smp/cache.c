/* Filling the cache of addresses. */
#include "smp/cache.h"

#include "base/limits.h"
#include "smp/block.h"

_Static_assert(SAMP_MAX_LOCATIONS < 1U << SAMP_CACHE_VALUE_BITS,
               "a slot holds any location");

_Static_assert(SAMP_CACHE_PAGE == UINT16_MAX + 1, "a page is two bytes of an address");

enum {
    FIRST_SLOTS = 256,
    /* When the hash table would grow past this, the cache is emptied, so that its memory
     * is bounded. */
    MOST_SLOTS = 1 << 22,
    /* Addresses in any further pages are not cached by range, which is slower but still
     * right. */
    MOST_PAGES = 1024
};

/* Nearly all the time of a long recording goes here. A packed sample's first two bytes
 * are its offset in a page, and the other four that page's number. */
size_t samp_cache_get_packed(const struct samp_cache *cache, const uint8_t *packed,
                             size_t index, size_t count, uint32_t *values)
{
    const struct samp_cache_table table = cache->table;

    for (; index < count; index++) {
        const uint8_t *sample = packed + index * SAMP_ADDRESS_SIZE;
        uint32_t found =
            samp_cache_get_paged(table.page_entries, samp_load_u32(sample + 2, false),
                                 samp_load_u16(sample, false));

        if (__builtin_expect(!found, 0) &&
            !(found = samp_cache_get(table, samp_packed_at(packed, index)) + 1))
            break;
        values[index] = found - 1;
    }
    return index;
}

static void unbind(struct samp_cache *cache, bool overlays)
{
    samp_indexes *segments = &cache->bound_segments[overlays];
    samp_indexes *page_entries = &cache->used_entries[overlays];

    while (segments->count)
        cache->table.context_of[segments->at[--segments->count]] = 0;
    while (page_entries->count)
        cache->table.page_entries[page_entries->at[--page_entries->count]].tag = 0;
}

static void free_pages(struct samp_cache *cache)
{
    while (cache->pages.count)
        free(cache->pages.at[--cache->pages.count]);
    samp_hash_free(&cache->page_index);
}

void samp_cache_move_overlays(struct samp_cache *cache)
{
    unbind(cache, true);
}

static bool take_slots(struct samp_cache *cache, size_t count)
{
    struct samp_cache_table old = cache->table;
    uint64_t *slots = calloc(count, sizeof *slots);

    if (!slots)
        return false;
    cache->table.slots = slots;
    cache->table.mask = count - 1;
    for (size_t i = 0; cache->count && i <= old.mask; i++)
        if (old.slots[i])
            *samp_cache_probe(cache->table, old.slots[i] >> SAMP_CACHE_VALUE_BITS) =
                old.slots[i];
    free(old.slots);
    return true;
}

bool samp_cache_clear(struct samp_cache *cache)
{
    struct samp_cache_table *table = &cache->table;

    if (!table->page_entries) {
        table->page_entries =
            calloc(1U << SAMP_PAGE_ENTRY_BITS, sizeof *table->page_entries);
        table->context_of = calloc(UINT16_MAX + 1, sizeof *table->context_of);
    }
    unbind(cache, false);
    unbind(cache, true);
    free_pages(cache);
    samp_hash_free(&cache->contexts);
    cache->count = 0;
    return table->page_entries && table->context_of && take_slots(cache, FIRST_SLOTS);
}

/* The number of the address's page, or SAMP_NONE. */
static uint32_t find_page(const struct samp_cache *cache, uint64_t address)
{
    return samp_hash_get(&cache->page_index,
                         samp_cache_key(cache->table, address) / SAMP_CACHE_PAGE);
}

static bool fill_page_entry(struct samp_cache *cache, uint64_t address, uint32_t page)
{
    uint64_t tag = samp_cache_tag(samp_cache_page_of(address));
    uint32_t number = samp_page_entry_of(samp_cache_page_of(address));
    struct samp_page_entry *page_entry = &cache->table.page_entries[number];

    if (page == SAMP_NONE ||
        (page_entry->cells == cache->pages.at[page] && page_entry->tag == tag))
        return true;
    *page_entry = (struct samp_page_entry){tag, cache->pages.at[page]};
    return SAMP_PUSH(&cache->used_entries[cache->in_overlay], number);
}

static bool is_full(const struct samp_cache *cache)
{
    size_t to_undo = 0;

    for (size_t i = 0; i < SAMP_COUNT(cache->used_entries); i++)
        to_undo += cache->bound_segments[i].count + cache->used_entries[i].count;
    return cache->contexts.count + 1 == SAMP_CACHE_CONTEXTS ||
           cache->count >= MOST_SLOTS / 2 || to_undo > MOST_SLOTS / 4;
}

bool samp_cache_bind(struct samp_cache *cache, uint64_t address, uint64_t overlay)
{
    uint32_t segment = (uint32_t)(address >> 32);
    uint64_t meaning = overlay ? overlay | 1ULL << 63 : segment;

    if (is_full(cache) && !samp_cache_clear(cache))
        return false;

    uint32_t context = samp_hash_get(&cache->contexts, meaning);

    cache->in_overlay = overlay;
    if (context == SAMP_NONE &&
        !samp_hash_put(&cache->contexts, meaning,
                       context = (uint32_t)cache->contexts.count + 1))
        return false;
    if (cache->table.context_of[segment] != context &&
        !SAMP_PUSH(&cache->bound_segments[cache->in_overlay], segment))
        return false;
    cache->table.context_of[segment] = (uint16_t)context;
    return fill_page_entry(cache, address, find_page(cache, address));
}

/* Fills the cells up to the address's, within its page. */
static bool add_stretch(struct samp_cache *cache, uint64_t address, size_t cells,
                        uint32_t entry)
{
    uint32_t page = find_page(cache, address);
    size_t end = (size_t)(address % SAMP_CACHE_PAGE) / SAMP_CACHE_CELL + 1;

    if (page == SAMP_NONE) {
        if ((page = (uint32_t)cache->pages.count) == MOST_PAGES)
            return true;
        if (!SAMP_EXTEND(&cache->pages, page + 1U) ||
            !(cache->pages.at[page] =
                  calloc(SAMP_CACHE_PAGE / SAMP_CACHE_CELL, sizeof entry)) ||
            !samp_hash_put(&cache->page_index,
                           samp_cache_key(cache->table, address) / SAMP_CACHE_PAGE, page))
            return false;
    }
    /* Filling goes downwards and stops at a cell that has the entry already, since an
     * earlier sample of the function has filled all below it. */
    for (uint32_t *cell = cache->pages.at[page] + end;
         cells-- && end-- && cell[-1] != entry;)
        *--cell = entry;
    return fill_page_entry(cache, address, page);
}

bool samp_cache_add(struct samp_cache *cache, uint64_t address, uint32_t run_up,
                    uint32_t value)
{
    uint64_t key = samp_cache_key(cache->table, address);

    if (run_up >= SAMP_CACHE_CELL &&
        !add_stretch(cache, address, run_up / SAMP_CACHE_CELL, value + 1))
        return false;
    if (samp_cache_get(cache->table, address) != SAMP_NONE)
        return true;
    if (cache->count > cache->table.mask / 2 &&
        !take_slots(cache, 2 * (cache->table.mask + 1)))
        return false;
    *samp_cache_probe(cache->table, key) = key << SAMP_CACHE_VALUE_BITS | (value + 1);
    cache->count++;
    return true;
}

void samp_cache_free(struct samp_cache *cache)
{
    free(cache->table.context_of);
    free(cache->table.slots);
    free(cache->table.page_entries);
    free_pages(cache);
    free(cache->pages.at);
    for (size_t i = 0; i < SAMP_COUNT(cache->used_entries); i++) {
        free(cache->bound_segments[i].at);
        free(cache->used_entries[i].at);
    }
    samp_hash_free(&cache->contexts);
}
