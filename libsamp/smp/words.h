/* The entries of a CANDIDATES block in 16-bit code, which hold the stack's very words. */
#ifndef SAMP_SMP_WORDS_H
#define SAMP_SMP_WORDS_H

#include "base/buffer.h"
#include "base/cursor.h"

#include <samp/smp.h>

enum {
    SAMP_MAX_WORDS = 2047
};

/* What the entries of a block add up to. */
struct samp_words {
    uint16_t at[SAMP_MAX_WORDS]; /* the top of the stack is the last */
    size_t deepest;              /* beyond this, `at` is yet to be cleared */
};

struct samp_scans;

/* Whether `count` entries fill the cursor, and all their words lie on their stacks. */
bool samp_words_are_sound(struct samp_cursor entries, size_t count,
                          bool has_frame_pointers);

/* Applies the next entry of a sound body to the walk. */
void samp_words_take(struct samp_scans *scans);

/* The reverse, for a little-endian body. */
void samp_words_put(struct samp_buffer *body, bool is_first, struct samp_words *words,
                    const samp_scan *scan);

#endif
