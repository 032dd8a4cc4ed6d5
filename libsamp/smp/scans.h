/* The body of a CANDIDATES block: what smprec saw on the stack at each sample. */
#ifndef SAMP_SMP_SCANS_H
#define SAMP_SMP_SCANS_H

#include "smp/block.h"
#include "smp/word_groups.h"

enum {
    SAMP_SCANS_FIXED_SIZE = 6,
    SAMP_SCAN_SIZE = 8, /* without its frame pointer and candidates */
    SAMP_CANDIDATE_SIZE = 8,
    SAMP_MAX_SCANS_SIZE = SAMP_MAX_BLOCK - SAMP_PREFIX_SIZE - SAMP_SCANS_FIXED_SIZE -
                          8, /* of the entries, in any form of block */
    SAMP_MAX_CANDIDATES = 4095
};

/* A walk through the entries, which decodes only what changes. */
struct samp_scans {
    struct samp_cursor entries, rest;
    size_t count, taken;
    samp_scan form; /* what the entries have in common */
    samp_scan scan;
    samp_candidate stack[SAMP_MAX_CANDIDATES]; /* the outermost is always the last */
    struct samp_words words;
    struct samp_word_patterns patterns;
    bool is_first; /* nothing is known from the entry before: all words are new */
    /* Otherwise, the heights of the 16-bit words that the entry changed. A word beyond
     * the depth of the entry before is compared with what the block last had at its
     * height, or else with 0. */
    uint16_t changed[SAMP_MAX_WORDS + 1];
    size_t changed_count;
};

static inline bool samp_is_saved_frame_pointer(const samp_scan *scan,
                                               const samp_candidate *candidate)
{
    return scan->has_frame_pointers && !candidate->address.segment;
}

/* Whether the entries fill the body, and keep no more than there is. */
bool samp_scans_are_sound(struct samp_cursor body);

/* For a sound body, whose bytes must stay. Returns the number of entries. */
size_t samp_scans_start(struct samp_scans *scans, struct samp_cursor body);

/* Valid until the next call. NULL after the last. */
const samp_scan *samp_scans_next(struct samp_scans *scans);

/* The same for an entry that exists, and is not before the latest one. */
static inline const samp_scan *samp_scans_seek(struct samp_scans *scans, size_t index)
{
    while (scans->taken <= index)
        samp_scans_next(scans);
    return &scans->scan;
}

/* All entries of a block, undecoded and little endian, on their way to another file. */
struct samp_packed_scans {
    samp_scan form;
    size_t count, size;
    uint8_t entries[SAMP_MAX_SCANS_SIZE];
};

/* False if the scans are more than one block that this library writes can hold. */
bool samp_scans_pack(const struct samp_scans *scans, struct samp_packed_scans *packed);

/* Lists where the packed addresses of the candidates are, without saved frame pointers.
 * The list needs room for every candidate. Returns its length. */
size_t samp_scans_find_addresses(struct samp_packed_scans *packed, uint8_t **addresses);

/* A little-endian body in the making. A zeroed one is empty. */
struct samp_scans_body {
    struct samp_buffer bytes;
    samp_scan form;           /* what its entries have in common */
    struct samp_words *words; /* if they have any, and were added one by one */
};

/* Whether a body that is not empty can take the entry. */
bool samp_scans_fit(const struct samp_scans_body *body, const samp_scan *scan);

/* False when memory runs out. A first entry keeps nothing, whatever the scan says. */
bool samp_scans_add(struct samp_scans_body *body, uint16_t thread, const samp_scan *scan);

/* As the two functions above, but for all entries of a block at once. */
bool samp_scans_fit_packed(const struct samp_scans_body *body,
                           const struct samp_packed_scans *packed);
bool samp_scans_add_packed(struct samp_scans_body *body, uint16_t thread,
                           const struct samp_packed_scans *packed);

/* Frees what `body` holds, and leaves it empty. */
void samp_scans_free(struct samp_scans_body *body);

/* Changes the byte order of a sound body. */
void samp_scans_swap(uint8_t *body, size_t size);

#endif
