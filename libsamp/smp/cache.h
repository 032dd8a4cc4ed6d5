/* Remembering what run-time addresses stand for, for the loops that run once for each
 * sample. An address is filed under a context: whatever gives the offsets in its segment
 * their meaning. So when an overlay comes back, all that was known of it holds again.
 * A zeroed cache is empty, and must be cleared before its first use. */
#ifndef SAMP_SMP_CACHE_H
#define SAMP_SMP_CACHE_H

#include "base/array.h"
#include "base/hash.h"

/* Single addresses go into a hash table. A slot has the context, the offset, and the
 * value plus one; 0 is a free slot. Stretches of addresses go into pages of cells, which
 * are denser, and are found straight from the address through a direct-mapped table of
 * page entries. */
enum {
    SAMP_CACHE_VALUE_BITS = 21,
    SAMP_CACHE_CONTEXTS = 1 << (32 - SAMP_CACHE_VALUE_BITS),
    SAMP_CACHE_CELL = 4, /* addresses */
    SAMP_CACHE_PAGE = 1 << 16,
    SAMP_PAGE_ENTRY_BITS = 12
};

struct samp_page_entry {
    uint64_t tag;    /* of its page; 0 if the entry is empty */
    uint32_t *cells; /* values plus one */
};

struct samp_cache_table {
    struct samp_page_entry *page_entries;
    uint16_t *context_of; /* by segment; 0 for none */
    uint64_t *slots;
    size_t mask;
};

struct samp_cache {
    struct samp_cache_table table;
    size_t count;
    struct samp_hash contexts;
    bool in_overlay; /* the address that was bound last */
    SAMP_ARRAY(uint32_t *) pages;
    struct samp_hash page_index; /* by context and offset */
    /* What to undo: [0] when the cache is cleared, and [1] also when overlays move. */
    samp_indexes bound_segments[2], used_entries[2];
};

static inline uint64_t samp_cache_key(struct samp_cache_table table, uint64_t address)
{
    return samp_pair_key(table.context_of[address >> 32], (uint32_t)address);
}

/* A packed address has 48 bits, so the number of its page has 32. */
static inline uint32_t samp_cache_page_of(uint64_t address)
{
    return (uint32_t)(address / SAMP_CACHE_PAGE);
}

static inline uint64_t samp_cache_tag(uint32_t page)
{
    return (uint64_t)page + 1;
}

static inline uint32_t samp_page_entry_of(uint32_t page)
{
    return page * 0x9E3779B1U >> (32 - SAMP_PAGE_ENTRY_BITS);
}

static inline uint64_t *samp_cache_probe(struct samp_cache_table table, uint64_t key)
{
    size_t i = (size_t)(key * 0x9E3779B97F4A7C15U >> 40) & table.mask;

    while (table.slots[i] >> SAMP_CACHE_VALUE_BITS != key && table.slots[i])
        i = (i + 1) & table.mask;
    return &table.slots[i];
}

/* The value plus one, or 0 if no page entry leads to it. */
static inline uint32_t samp_cache_get_paged(const struct samp_page_entry *page_entries,
                                            uint32_t page, size_t offset)
{
    const struct samp_page_entry *page_entry = &page_entries[samp_page_entry_of(page)];

    return __builtin_expect(page_entry->tag == samp_cache_tag(page), 1)
               ? page_entry->cells[offset / SAMP_CACHE_CELL]
               : 0;
}

/* The value for a packed address, or SAMP_NONE. */
static inline uint32_t samp_cache_get(struct samp_cache_table table, uint64_t address)
{
    uint32_t found = samp_cache_get_paged(table.page_entries, samp_cache_page_of(address),
                                          (size_t)(address % SAMP_CACHE_PAGE));

    if (!found)
        found = (uint32_t)(*samp_cache_probe(table, samp_cache_key(table, address)) %
                           (1U << SAMP_CACHE_VALUE_BITS));
    return found - 1;
}

/* samp_cache_get() for a record's samples from `index` on. Returns the index of the first
 * that the cache does not have. */
size_t samp_cache_get_packed(const struct samp_cache *cache, const uint8_t *packed,
                             size_t index, size_t count, uint32_t *values);

/* Each of the following that gives a result is false when memory runs out. */

/* Says what an address's segment holds from now on. `overlay` tells the section and its
 * place from all others, or is 0 for what stays as long as the images do. */
bool samp_cache_bind(struct samp_cache *cache, uint64_t address, uint64_t overlay);

/* Caches the value of an address that is not there yet, and was the last to be bound.
 * `run_up` is 0 for that address alone. Otherwise it is the length of a range with this
 * value, which ends with the last address of this one's cell. */
bool samp_cache_add(struct samp_cache *cache, uint64_t address, uint32_t run_up,
                    uint32_t value);

/* Unbinds the segments that hold overlays. */
void samp_cache_move_overlays(struct samp_cache *cache);

bool samp_cache_clear(struct samp_cache *cache);

void samp_cache_free(struct samp_cache *cache);

#endif
