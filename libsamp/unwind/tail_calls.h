/* The jumps by which one routine hands over to another. A function that ends in a jump
 * leaves no return address, so only the code shows that it was there. */
#ifndef SAMP_UNWIND_TAIL_CALLS_H
#define SAMP_UNWIND_TAIL_CALLS_H

#include "unwind/routines.h"

struct samp_tail_calls {
    bool exist; /* whether there is any way at all */
    /* The last jump leads into the middle of the other routine, whose code the two then
     * share: what runs there is the function that jumped. */
    bool ends_in_shared_code;
    uint8_t count;
    /* A jump in each function that is sure to be on the way, the last one first. */
    uint64_t jumps[SAMP_MOST_TAIL_CALLS + 1];
};

/* Remembers the latest answers. A zeroed one is empty. */
struct samp_tail_call_cache {
    struct samp_tail_call_entry {
        uint64_t link_addr; /* the two routines, plus one */
        struct samp_tail_calls calls;
    } entries[1024];
};

/* With SAMP_NONE for `to`, the way ends in a jump through a pointer. The result is valid
 * until the next call. */
const struct samp_tail_calls *samp_find_tail_calls(const struct samp_routines *routines,
                                                   struct samp_tail_call_cache *cache,
                                                   uint32_t from, uint32_t to);

#endif
