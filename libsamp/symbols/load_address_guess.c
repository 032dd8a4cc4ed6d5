/* Modules move by whole pages, and the entry hook is called early in a function. So an
 * address votes for every bias that would put it near the start of some function. */
#include "symbols/load_address_guess.h"

enum {
    PAGE_BYTES = 0x1000,
    HOOK_REACH = 96,
    MOST_VOTERS = 128
};

bool samp_is_hook_address(const struct samp_symtab *table, uint64_t address)
{
    uint64_t link_addr = samp_segment_link_addr(1, (uint32_t)address);
    const struct samp_symbol *symbol =
        address <= UINT32_MAX ? samp_symtab_find_function(table, link_addr) : NULL;

    return symbol && link_addr - symbol->start <= HOOK_REACH;
}

struct election {
    struct samp_hash votes; /* by bias */
    uint64_t leader;
    uint32_t most;
    bool is_tied;
};

static bool vote(struct election *e, uint64_t bias)
{
    uint32_t earlier = samp_hash_get(&e->votes, bias);
    uint32_t votes = earlier == SAMP_NONE ? 1 : earlier + 1;

    /* Not having moved at all is likelier than any other bias, so 0 wins a tie. */
    if (votes > e->most || (votes == e->most && bias == 0)) {
        e->leader = bias;
        e->most = votes;
        e->is_tied = false;
    } else if (votes == e->most && e->leader != 0) {
        e->is_tied = true;
    }
    return samp_hash_put(&e->votes, bias, votes);
}

samp_status samp_load_address_guess(const struct samp_symtab *table,
                                    const uint64_t *addresses, size_t count,
                                    uint64_t *bias, bool *found, samp_error *err)
{
    struct election e = {0};
    bool good = true;

    for (size_t i = 0; good && i < count; i += count / MOST_VOTERS + 1) {
        for (size_t k = 0; good && k < table->symbols.count; k++) {
            uint64_t start = (uint32_t)table->symbols.at[k].start;
            uint64_t offset = (addresses[i] - start) % PAGE_BYTES;
            bool is_last_here = k + 1 == table->symbols.count ||
                                (uint32_t)table->symbols.at[k + 1].start > start + offset;

            if (offset <= HOOK_REACH && is_last_here &&
                samp_is_hook_address(table, start + offset))
                good = vote(&e, addresses[i] - start - offset);
        }
    }
    *bias = e.leader;
    *found = !e.is_tied && e.most >= (e.leader ? 2U : 1U);
    samp_hash_free(&e.votes);
    return samp_allocated(good, err);
}
