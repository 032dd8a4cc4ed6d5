/* What the images' code says about run-time addresses, with a cache of bounded size. */
#ifndef SAMP_UNWIND_SITES_H
#define SAMP_UNWIND_SITES_H

#include "symbols/locator.h"
#include "unwind/call_sites.h"
#include "unwind/tail_calls.h"

/* An image as the unwinder knows it. */
struct samp_unwind_image {
    const struct samp_image_code *code; /* NULL if the executable was not found */
    struct samp_routines routines;
    struct samp_tail_call_cache tail_calls;
    bool is_surveyed;
    bool is_program;
    bool was_refused; /* a note has said why it cannot be unwound */
};

static inline bool samp_can_unwind(const struct samp_unwind_image *image)
{
    return image->is_surveyed && image->code->verdict != SAMP_OTHER_BUILD;
}

/* How an address came to be on the stack, or in a sample. */
enum samp_site_role {
    SAMP_AS_RUNNING = 1, /* the instruction there was about to run */
    SAMP_AS_RETURN
};

/* An address in the code. */
struct samp_site {
    struct samp_unwind_image *image; /* NULL where no code is at hand */
    /* The depths count from the stack pointer or, for a return address, from where it
     * was pushed. */
    struct samp_frame_rule rule;
    struct samp_call_site call; /* for a return address */
    /* SAMP_NONE outside every routine, and for a return address that follows no call. */
    uint32_t routine;
    uint8_t zone;  /* an enum samp_zone */
    bool is_root;  /* in main, or in start-up code: a stack ends here */
    bool is_start; /* in the code at the executable's entry point */
    uint64_t key;
};

struct samp_cached_site {
    uint64_t key; /* its role and address */
    struct samp_site site;
};

enum {
    SAMP_SITE_SLOTS = 1 << 18
};

/* Zero one, and set `locator`. A failure sticks to `error`, and from then on no address
 * is in any code. */
struct samp_sites {
    struct samp_locator *locator;
    SAMP_ARRAY(struct samp_unwind_image *)
    images; /* as the locator's; NULL until needed */
    samp_error error;
    SAMP_ARRAY(struct samp_cached_site) cache;
    /* A hash table of indexes into that, plus one. It is large, and so for real programs
     * nearly empty, since a collision costs more than all the rest of a look-up. */
    uint32_t slots[SAMP_SITE_SLOTS];
};

/* Whether the image is a program rather than a library. A merged file may hold several
 * programs, of which only one is the main image. */
bool samp_is_program(const struct samp_located_image *image);

/* NULL after a failure. `index` is the locator's. */
struct samp_unwind_image *samp_sites_image(struct samp_sites *sites, uint32_t index);

/* For samp_find_site(), when the cache does not have it. `slot` is free. */
const struct samp_site *samp_add_site(struct samp_sites *sites, uint64_t key,
                                      size_t slot);

/* Valid until the next call. */
static inline const struct samp_site *
samp_find_site(struct samp_sites *sites, samp_address address, enum samp_site_role role)
{
    uint64_t key = (uint64_t)role << 48 | samp_address_key(address);
    size_t slot = samp_hash_mix(key) % SAMP_SITE_SLOTS;

    for (; sites->slots[slot]; slot = (slot + 1) % SAMP_SITE_SLOTS) {
        const struct samp_cached_site *cached = &sites->cache.at[sites->slots[slot] - 1];

        if (__builtin_expect(cached->key == key, 1))
            return &cached->site;
    }
    return samp_add_site(sites, key, slot);
}

static inline const struct samp_routine *samp_site_routine(const struct samp_site *site)
{
    return &site->image->routines.all.at[site->routine];
}

/* Empties the cache, for when an image has been loaded or its verdict has changed. */
void samp_sites_forget(struct samp_sites *sites);

void samp_sites_free(struct samp_sites *sites);

#endif
