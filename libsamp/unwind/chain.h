/* The chain of frames from a sample out to main, kept from one sample to the next. */
#ifndef SAMP_UNWIND_CHAIN_H
#define SAMP_UNWIND_CHAIN_H

#include "unwind/search_cache.h"
#include "unwind/unwind.h"

enum {
    SAMP_MOST_CHAIN_ENTRIES = 2047 /* a stack with more callers is cut */
};

/* A frame other than the sample's, as far as it is needed to know it again. */
struct samp_chain_entry {
    uint64_t address; /* as samp_pack_address() gives it */
    /* The routine that its call was last seen to go straight to, or NULL. */
    const struct samp_routine *callee;
    uint32_t slot, bp;
    uint16_t frame_count; /* from this one outwards, with tail calls and [cut] */
    bool rests_on_search; /* or one of the frames further out does */
};

/* Zero one, and set `context.addresses.locator`. */
struct samp_chain {
    /* Of the latest sample */
    struct samp_chain_entry entries[SAMP_MOST_CHAIN_ENTRIES + 1]; /* outermost first */
    size_t entry_count;
    enum samp_stack_end end;
    uint8_t scan_flags;

    struct samp_chain_entry fresh[SAMP_MOST_CHAIN_ENTRIES + 1]; /* innermost first */
    struct samp_search_cache search;
    struct samp_unwind_context context;
};

/* Does what samp_unwind() says. */
enum samp_stack_end samp_chain_follow(struct samp_chain *chain, samp_address sample,
                                      const struct samp_scans *scans,
                                      samp_address *frames, samp_stack_change *change);

/* Makes the next sample keep nothing of the latest. */
void samp_chain_forget(struct samp_chain *chain);

#endif
