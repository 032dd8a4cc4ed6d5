/* Keeps the result of the latest search for as long as the stack bears it out. A search
 * of a 16-bit frame reads each of its words, and from one sample to the next hardly any
 * of them change. */
#ifndef SAMP_UNWIND_SEARCH_CACHE_H
#define SAMP_UNWIND_SEARCH_CACHE_H

#include "unwind/step.h"

/* A zeroed one is empty. */
struct samp_search_cache {
    bool is_valid;
    struct samp_stack_frame frame; /* whose caller was searched for */
    struct samp_slots slots;
    uint32_t innermost_fit; /* as samp_search_caller() returned it */
    uint32_t caller_slot;   /* or 0, if the stack ends */
    enum samp_stack_end end;

    size_t candidate_count;             /* of a 32-bit stack */
    uint16_t words[SAMP_MAX_WORDS + 1]; /* of a 16-bit one, by height in words */
};

/* For every sample while the cache is valid, once its stack has been loaded. */
void samp_search_cache_update(struct samp_search_cache *cache,
                              struct samp_unwind_context *context,
                              const struct samp_scans *scans);

/* Does what samp_search_caller() does. */
void samp_search_cached(struct samp_search_cache *cache,
                        struct samp_unwind_context *context,
                        const struct samp_stack_frame *frame,
                        struct samp_unwind_step *step);

#endif
